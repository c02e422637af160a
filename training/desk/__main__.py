"""`python -m training.desk [actions] [handling] [activities]`: about a minute, and three more for the activities."""

import sys
from pathlib import Path

import cv2

from edge.domains.desk import domain
from edge.domains.desk.activities import model
from edge.scene import handling
from training.desk.actions import train_actions
from training.desk.activities import train_activities
from training.desk.handling import train_handling

cv2.setNumThreads(1)
wanted = sys.argv[1:] or ["actions", "handling", "activities"]
if "handling" in wanted:
    Path(handling.__file__).with_name(handling.FILE).write_text(train_handling().model_dump_json() + "\n")
if "actions" in wanted:
    Path(domain.__file__).with_name(domain.ACTIONS_FILE).write_bytes(train_actions().dump())
if "activities" in wanted:
    Path(model.__file__).with_name(model.FILE).write_bytes(train_activities().dump())
