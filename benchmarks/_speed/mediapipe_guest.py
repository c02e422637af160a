"""Runs in MediaPipe's own environment. Prints the CPU seconds that its Hands take for one frame of a video."""

import sys
import time

import cv2
from mediapipe.python.solutions.hands import Hands

FRAMES, WARM_UP = 400, 5

cv2.setNumThreads(1)
video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, (cv2.CAP_PROP_N_THREADS, 1))
times: list[float] = []
with Hands(max_num_hands=int(sys.argv[2])) as hands:
    while len(times) < FRAMES and video.grab():
        picture = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
        start = time.process_time()
        hands.process(picture)
        times.append(time.process_time() - start)
print(sum(times[WARM_UP:]) / len(times[WARM_UP:]))
