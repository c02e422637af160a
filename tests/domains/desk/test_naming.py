import pytest

from edge.domains.desk.activities.model import shipped_activities
from edge.domains.desk.attention import most_relevant
from edge.domains.desk.classes import read_classes, shipped_classes
from edge.domains.desk.domain import shipped_actions
from edge.domains.desk.habits import Habits
from edge.domains.desk.looks import Look, Ruler
from edge.domains.desk.memory import read_memory
from edge.domains.desk.naming import Evidence, Namer
from edge.errors import InputError
from edge.extraction.sight import Hand
from edge.geometry import Box
from edge.objects.article import Article
from edge.scene.events import ContactEvent

TREE = shipped_classes()


def opinion(*actions, look=None, beside=(), tree=TREE):
    evidence = Evidence(look=look)
    for action in actions:
        evidence.did(action)
    for kind in beside:
        evidence.used_with(kind)
    return Namer(tree, Ruler(1000)).opinion(evidence)


def test_every_action_of_a_shipped_class_has_a_model():
    by_path = {"press", *(action.name for action in shipped_actions().actions)}
    assert TREE.actions - set(shipped_activities().names.sub_activities) == by_path


def test_a_users_class_inherits_and_can_be_named():
    text = '\ufeff[classes.Ledger]\r\nparent = "Document"\r\nsize = [400, 500]\r\nactions = ["Stamp"]\r\n'
    tree = read_classes(text.encode())
    ledger = tree.models["ledger"]
    assert (ledger.size, ledger.shape) == ((400, 500), "square")
    assert ledger.actions == {"flip_forward", "flip_back", "stamp"}
    assert opinion("stamp", "flip_back", "stamp", "stamp", tree=tree).kind == "ledger"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[classes.a]\nparent = "b"', "parent of a is b"),
        ('[classes.a]\nparent = "b"\n[classes.b]\nparent = "a"', "circle"),
        ('[classes.a]\nneighbours = ["mose"]', "a names mose"),
        ("[classes.a]\nsize = [0, 5]", r"classes.a.size\[0\]"),
        ("[classes.unknown]", "called unknown"),
        ("version = 2", "newer"),
        ("[classes", "TOML"),
    ],
)
def test_a_bad_class_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_classes(text.encode())


def test_a_newer_memory_is_refused():
    with pytest.raises(InputError, match="version"):
        read_memory(b'{"version": 2}')


def test_the_parent_is_named_until_evidence_tells_its_children_apart():
    look = Look(size=0.24, elongation=1.4, shape="square", colour="red")
    assert opinion(look=look).kind is None
    assert opinion("flip_forward", look=look).kind == "document"
    assert opinion("flip_forward", "write", "write", look=look).kind == "notebook"
    assert opinion(*["flip_forward"] * 5, look=look).kind == "book"


def test_a_neighbour_is_evidence():
    look = Look(size=0.36, elongation=1.25, shape="square", colour="grey")
    assert opinion(look=look).kind is None
    assert opinion(look=look, beside=["keyboard"] * 4).kind == "printer"


def test_poking_a_strange_thing_does_not_name_it_and_an_old_name_gives_way():
    assert opinion(*["press"] * 50, look=Look(size=0.04, elongation=1, shape="round", colour="red")).kind is None
    assert opinion(*["type"] * 500, *["cut"] * 40).kind == "board"


def test_the_article_ahead_of_a_moving_hand_matters_more_than_the_one_just_behind():
    behind, ahead = Article("behind", Box(40, 90, 60, 110)), Article("ahead", Box(200, 90, 220, 110))
    moving, still = (Hand(1, (100, 100), (100, 100), 20, (0, 0), (speed, 0)) for speed in (300, 0))
    assert most_relevant(moving, [behind, ahead])[1] is ahead
    assert most_relevant(still, [behind, ahead])[1] is behind


def test_a_spell_of_work_is_summarised_from_its_transitions():
    habits = Habits(TREE, {"keyboard": {"cup": 2}}, lambda name: name, guess=True)
    for t, name in enumerate(["keyboard", "mouse", "keyboard", "mouse", "cup"]):
        habits.touch(ContactEvent(t=t, object=name, hand=1, person=1, start=t, end=t + 0.5))
    assert habits.step(10) == []
    (summary,) = habits.step(30)
    assert summary.activity == "computer work"
    assert tuple(summary.transitions[0].model_dump().values()) == ("keyboard", "mouse", 2, 0.5)
