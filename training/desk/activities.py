"""The shipped sub-activities, affordances and activities, learned from rendered video through the real tracker."""

from itertools import chain

from edge.analysis import Analysis
from edge.domains.desk.activities.learning import learn
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.truth import Lesson
from edge.domains.desk.activities.windows import collect
from edge.domains.settings import SceneSettings
from edge.knowledge import Knowledge
from edge.simulator.desk_chores import chores, pottering
from edge.simulator.desk_person import Handler

CHORES, POTTERING = range(5000, 5240), range(6000, 6120)


def lesson(person: Handler) -> Lesson:
    analysis = Analysis(SceneSettings(activities=False), Knowledge())
    return Lesson(collect((analysis.scene, analysis.step(frame)) for frame in person.desk.frames()), person.spans)


def train_activities() -> Model:
    return learn([lesson(person) for person in chain(map(chores, CHORES), map(pottering, POTTERING))])
