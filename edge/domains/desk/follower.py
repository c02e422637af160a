"""Follows one run of a plan after another, and says where a run departs from it."""

from collections import deque
from math import dist
from typing import NamedTuple

from edge.domains.desk.classes import ClassTree
from edge.domains.desk.deeds import MAX_LIFTED, Deed, Spot, Touch, Wording
from edge.domains.desk.events import PlanEvent, PlanState, StepProgress, StepState
from edge.domains.desk.looks import clash
from edge.domains.desk.plan import MAX_STEPS, PLACES, Plan, Step, terminal
from edge.events import Alert, Event
from edge.geometry import Point
from edge.models.grammar_parser import Parser

REPEAT_S = 5.0
"""The last step of a run, done again this soon, is not the first step of the next."""
MOST_SKIPPED_AT_START = 2
"""Between runs people tidy up. Something that looks like a later step than this does not start a run."""
SWAP_S = 8.0
"""A step that was passed over may come next. The alert waits this long at most, to say which slip it was."""


class Omission(NamedTuple):
    """Steps that were passed over, and have not been reported yet."""

    steps: list[int]
    before: str
    at: float
    due: float


class Follower:
    def __init__(self, plan: Plan, tree: ClassTree, wording: Wording = lambda deed: deed) -> None:
        self._wording = wording
        self._plan, self._steps, self._tree = plan, plan.steps, tree
        self._parser = Parser(plan.grammar)
        self._watched = {*PLACES, *(step.do for step in plan.steps)}
        self._state: PlanState = "ready"
        self._passed: dict[int, StepState] = {}
        self._excused: set[int] = set()
        self._lifted: dict[str, Deed] = {}
        self._touches, self._seen = deque[Touch](maxlen=MAX_STEPS), deque[Deed](maxlen=4 * MAX_STEPS)
        self._latest: int | None = None
        self._omission: Omission | None = None
        self._busy = self._heard = 0.0
        self._blind = False

    def progress(self, t: float) -> PlanEvent:
        ready = [] if self._state in ("done", "abandoned") else self._expected()
        states: dict[int, StepState] = dict.fromkeys(ready, "next")
        states |= self._passed
        steps = [StepProgress(text=step.sentence, state=states.get(n, "waiting")) for n, step in enumerate(self._steps)]
        return PlanEvent(t=t, plan=self._plan.name, state=self._state, steps=steps, next=[steps[n].text for n in ready])

    def see(self, t: float, deed: Deed) -> list[Event]:
        if deed.source:
            self._lifted.pop(deed.object, None)
        if deed.do not in self._watched:
            return []
        self._seen.append(deed)
        before = self._state, dict(self._passed)
        events: list[Event] = [*self._report(t)] if self._goes_on(deed) else []
        events += self._judge(t, deed) if self._state == "running" else self._begin(t, deed)
        self._heard = deed.at
        if self._state == "running" and not self._remaining():
            events += self._end(t, "done")
        return events if before == (self._state, self._passed) else [*events, self.progress(t)]

    def feel(self, touch: Touch) -> None:
        self._touches.append(touch)

    def step(self, t: float, anyone: bool) -> list[Event]:
        """`anyone` is whether a hand is in view. A run ends when there has been none for too long."""
        if anyone:
            self._busy = t
        if self._omission and t >= self._omission.due:
            return [*self._report(t)]
        return self.finish(t) if t - self._busy > self._plan.patience_s else []

    def suspend(self, t: float) -> None:
        """Steps may be done while the picture is lost."""
        self._blind, self._busy = True, t

    def finish(self, t: float) -> list[Event]:
        events: list[Event] = [*self._report(t)]
        if self._state != "running":
            self._blind = False
            return events
        self._skip(t, self._busy, self._remaining(), "the task was left")
        left = self._report(t)
        return [*events, *left, *self._end(t, "abandoned" if left or self._blind else "done"), self.progress(t)]

    def _begin(self, t: float, deed: Deed) -> list[Alert]:
        """Between runs, only the start of the plan means anything, or a step that the last run still owes."""
        owed = [n for n in self._fitting(deed) if self._is_owed(n) and self._plan.needs[n]]
        if owed:
            return self._late(t, deed, owed[0])
        starts = [
            n
            for n, step in enumerate(self._steps)
            if not step.optional and len(self._plan.needs[n]) <= MOST_SKIPPED_AT_START
        ]
        first = [n for n in starts if not self._plan.needs[n]]
        again = self._repeats(deed) and deed.at - self._heard < REPEAT_S
        self._latest = self._latest if again else None
        if again or not (set(starts) & set(self._fitting(deed)) or self._mistaken(deed, first)):
            return []
        earlier = self._report(t)
        self._parser.reset()
        while self._touches and self._touches[0].end < deed.at - self._plan.patience_s:
            self._touches.popleft()
        self._state, self._passed, self._excused, self._latest, self._busy = "running", {}, set(), None, t
        return earlier + self._judge(t, deed)

    def _is_owed(self, index: int) -> bool:
        trailing = self._state == "done" and index not in self._passed
        return trailing or self._passed.get(index) == "skipped"

    def _judge(self, t: float, deed: Deed) -> list[Alert]:
        fitting, expected = self._fitting(deed), self._expected()
        if due := [n for n in fitting if n in expected]:
            self._do(due[0])
        elif self._repeats(deed):
            pass
        elif late := [n for n in fitting if self._passed.get(n) == "skipped" or n in self._excused]:
            return self._late(t, deed, late[0])
        elif early := [n for n in fitting if n not in self._passed]:
            missing = sorted(self._plan.needs[early[0]] - self._passed.keys())
            earlier = self._report(t)
            self._skip(t, deed.at, missing, f"step {early[0] + 1} was done")
            self._do(early[0])
            return earlier
        else:
            return self._stray(t, deed, expected)
        return []

    def _stray(self, t: float, deed: Deed, expected: list[int]) -> list[Alert]:
        if deed.do == "pickup":  # it is judged by where the object goes
            self._lifted = dict([*self._lifted.items(), (deed.object, deed)][-MAX_LIFTED:])
            return []
        if mistaken := self._mistaken(deed, expected):
            self._do(mistaken[0])
            why = f"The wrong object was used for {self._named(mistaken[0])}."
            return [Alert(t=t, rule="wrong_object", at=deed.at, why=why)]
        return [self._extra(t, deed)]

    def _late(self, t: float, deed: Deed, index: int) -> list[Alert]:
        """One slip is one alert: a step that has been reported as skipped is only ticked off."""
        self._passed[index], self._latest = "done", index
        self._excused.discard(index)
        if not self._omission or index not in self._omission.steps:
            return []
        omission, others = self._omission, [n for n in self._omission.steps if n != index]
        self._omission = omission._replace(steps=others, due=t + SWAP_S) if others else None
        why = f"The order was wrong: {omission.before} before {self._named(index)}."
        return [] if others else [Alert(t=t, rule="step_out_of_order", at=deed.at, why=why)]

    def _goes_on(self, deed: Deed) -> bool:
        """Whether the person has gone on to something other than the steps that were just passed over."""
        if not self._omission or deed.do in ("pickup", "return") or self._repeats(deed):
            return False
        return not set(self._omission.steps) & set(self._fitting(deed))

    def _report(self, t: float) -> list[Alert]:
        omission, self._omission = self._omission, None
        if omission is None:
            return []
        first, *others = omission.steps
        more = f" and {len(others)} more" if others else ""
        why = f"{omission.before.capitalize()} without {self._named(first)}{more}."
        return [Alert(t=t, rule="step_skipped", at=omission.at, why=why)]

    def _skip(self, t: float, at: float, indexes: list[int], before: str) -> None:
        """Takes the parser past steps that were not seen, and notes those for which there is no excuse."""
        skipped = []
        for index in indexes:
            self._parser.step(terminal(index))
            step = self._steps[index]
            self._passed[index] = "done" if self._was_lifted(step) or self._was_touched(step, at) else "skipped"
            if self._blind or step.optional or self._passed[index] == "done":
                self._excused.add(index)
            else:
                skipped.append(index)
        self._omission = Omission(skipped, before, at, t + SWAP_S) if skipped else None

    def _was_lifted(self, step: Step) -> bool:
        """A move whose putdown is still to come, or was not seen."""
        begun = (name for name, deed in self._lifted.items() if self._is_at(step.source, deed.spot))
        name = next(begun, None) if step.do == "move" and step.source else None
        return name is not None and bool(self._lifted.pop(name))

    def _was_touched(self, step: Step, before: float) -> bool:
        """A press or a gesture that was not recognised, although fingers rested on its object for no other reason."""
        if step.do in PLACES or not (step.object or step.at):
            return False
        for touch in self._touches:
            deed = touch.deed
            fits = self._has_object(step, deed) and self._is_at(step.at, deed.spot) and deed.at <= before
            if fits and (deed.declared or step.do != "press") and not any(map(touch.is_part_of, self._seen)):
                self._touches.remove(touch)
                return True
        return False

    def _end(self, t: float, state: PlanState) -> list[Alert]:
        self._touches.clear()
        taken, self._lifted, self._state, self._blind = self._lifted, {}, state, False
        return [self._extra(t, deed) for deed in taken.values()]

    def _do(self, index: int) -> None:
        self._parser.step(terminal(index))
        self._passed[index], self._latest = "done", index
        self._blind &= len(self._plan.needs[index]) + 1 < len(self._passed) or len(self._expected()) > 1

    def _expected(self) -> list[int]:
        terminals = self._parser.expected()
        return [index for index in range(len(self._steps)) if terminal(index) in terminals]

    def _remaining(self) -> list[int]:
        left = [index for index in range(len(self._steps)) if index not in self._passed]
        return [] if all(self._steps[index].optional for index in left) else left

    def _repeats(self, deed: Deed) -> bool:
        return deed.do not in PLACES and self._latest in self._fitting(deed)

    def _fitting(self, deed: Deed) -> list[int]:
        return [n for n, step in enumerate(self._steps) if self._ends_as(step, deed) and self._has_object(step, deed)]

    def _mistaken(self, deed: Deed, indexes: list[int]) -> list[int]:
        """The steps that were done but for the object."""
        return [n for n in indexes if self._ends_as(self._steps[n], deed) and (self._steps[n].to or deed.do != "move")]

    def _ends_as(self, step: Step, deed: Deed) -> bool:
        same = step.do == deed.do or {step.do, deed.do} == {"move", "putdown"}
        return same and self._is_at(step.source if step.do == "pickup" else step.to or step.at, deed.spot)

    def _has_object(self, step: Step, deed: Deed) -> bool:
        """What could not be seen is not held against it."""
        if clash(step.colour, deed.colour) or (deed.source and not self._is_at(step.source, deed.source)):
            return False
        if step.object in (None, deed.object) or deed.kind is None:
            return True
        return step.object in self._tree.lineage(deed.kind) or deed.kind in self._tree.lineage(step.object)

    def _is_at(self, place: Point | str | None, spot: Spot) -> bool:
        if isinstance(place, str):
            return place in spot.zones
        return place is None or dist(place, spot.point) <= self._plan.within

    def _named(self, index: int) -> str:
        return f"step {index + 1} ({self._steps[index].words})"

    def _extra(self, t: float, deed: Deed) -> Alert:
        deed = self._wording(deed)
        key = {"pickup": "source", "putdown": "to", "move": "to"}.get(deed.do, "at")
        what = {"object": deed.object} if deed.declared else {"object": deed.kind, key: deed.spot.point}
        step = Step(do=deed.do, colour=deed.colour).model_copy(update=what)
        return Alert(t=t, rule="step_extra", at=deed.at, why=f"This is not in the plan here: {step.words}.")
