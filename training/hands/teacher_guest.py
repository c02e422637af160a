"""Runs in MediaPipe's own environment. For each picture's path on standard input, prints its hands as a JSON line."""

import json
import sys

import cv2
from mediapipe.python.solutions.hands import Hands

SURE, POSSIBLE = 0.75, 0.25

cv2.setNumThreads(1)
sure, possible = (Hands(True, 4, model, least) for model, least in ((1, SURE), (0, POSSIBLE)))
for line in sys.stdin:
    picture = cv2.cvtColor(cv2.imread(line.strip()), cv2.COLOR_BGR2RGB)  # type: ignore[arg-type]
    rows, columns = picture.shape[:2]
    found = []
    for hands in (sure, possible):
        result = hands.process(picture)
        found += [
            {
                "sure": hands is sure,
                "pixels": [(point.x * columns - 0.5, point.y * rows - 0.5) for point in flat.landmark],
                "metres": [(point.x, point.y, point.z) for point in solid.landmark],
            }
            for flat, solid in zip(
                result.multi_hand_landmarks or (), result.multi_hand_world_landmarks or (), strict=True
            )
        ]
    print(json.dumps(found), flush=True)
