"""`catwalk train --activities`."""

import re
from contextlib import chdir
from random import Random

import pytest

from edge.cli.spans import read_spans
from edge.domains.desk.activities.spans import Labelled
from edge.simulator.desk import Desk
from edge.simulator.desk_chores import Chores
from edge.simulator.desk_person import Handler
from edge.simulator.saving import save_film
from tests.cli.running import catwalk, events


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Nine clips of wiping, and a table of the first five."""
    folder, rows = tmp_path_factory.mktemp("chores"), ["Video;Sub-activity;Start;End;Activity;Affordance"]
    for seed in range(9):
        desk = Desk(seed, (384, 288), span=1000, surface="gray", fps=10)
        person = Handler(desk, (desk.right, desk.left), Random(seed))
        Chores(person, ["cloth"]).do("cleaning")
        desk.wait(2)
        save_film(folder / str(seed), desk.frames(), desk.truth()).rename(folder / f"day{seed}.mp4")
        spans = person.spans if seed < 5 else []
        rows += [f"Day{seed};my {s.name};{s.start:.1f};{s.end:.1f};polishing;{s.affordance}" for s in spans]
    (folder / "work.csv").write_text("\n".join(rows))
    (folder / "desk.toml").write_text('[device]\nstate_dir = "kept"\n')
    return folder


@pytest.fixture(scope="module")
def taught(folder):
    with chdir(folder):
        clips = (f"day{n}.mp4" for n in range(5))
        return catwalk("train", "--activities", *clips, "work.csv", "--config", "desk.toml").stderr


def test_an_activity_is_found_in_most_clips_that_taught_it(taught):
    assert re.search(r"Learned the activity polishing. Here it is found in [45] of 5 examples.", taught)


def test_what_is_taught_from_five_clips_is_told_in_most_others(folder, taught, monkeypatch):
    monkeypatch.chdir(folder)
    assert "Learned the activity polishing." in taught
    days = [events(catwalk("replay", f"day{n}.mp4", "--config", "desk.toml").stdout) for n in range(5, 9)]
    activities = [[event["name"] for event in told if event["type"] == "activity"] for told in days]
    assert activities.count(["polishing", None]) >= 3
    for told in days:
        assert ("my wiping", "wiper") in {(e["name"], e["affordance"]) for e in told if e["type"] == "sub_activity"}


@pytest.mark.parametrize(
    ("arguments", "table", "message"),
    [
        ("--activities day0.mp4 day1.mp4", "name,start,end\na,1,2", "`clip` column"),
        ("--activities day0.mp4 day1.mp4", "clip,name,start,end\nday0,a,1,2", "No row of the table is about day1.mp4"),
        ("--activities day0.mp4", "clip,name,start,end\nday7,a,1,2", "'day7' is none of the clips"),
        ("--activities day0.mp4", "name,start,end\na,1,4\nb,2,5", "a at 1-4 s overlaps b at 2-5 s"),
        ("--activities day0.mp4", "name,start,end\na,900,901", "is only"),
        ("--activities day0.mp4", "".join(f"n{n},{n},{n + 1}\n" for n in range(25)), "the limit is 24"),
        ("--activities day0.mp4", "name,start,end,afordance\na,1,2,b", "'afordance' is unclear. Write affordance"),
        ("--activities day0.mp4", "name,start,end,Activity label\na,1,2,b", "Write activity"),
        ("day0.mp4", "name,start,end,affordance\na,1,2,movable", "Add --activities"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_the_cause(folder, monkeypatch, arguments, table, message):
    monkeypatch.chdir(folder)
    (folder / "bad.csv").write_text(table)
    result = catwalk("train", *arguments.split(), "bad.csv")
    assert (result.exit_code, message in result.stderr, (folder / "state").exists()) == (2, True, False)


def test_plural_headings_are_read_and_a_cell_that_says_none_is_empty(tmp_path):
    headings = "Sub-activities,start,end,High-level activity,Affordances,Targets,Notes\n"
    (tmp_path / "work.csv").write_text(headings + "pour,1,2,tea,pourable,cup,\nwave,3,4,NA,none,-,late")
    assert read_spans([str(tmp_path / "work.csv")], None) == [
        Labelled("pour", 1, 2, "tea", "pourable", "cup"),
        Labelled("wave", 3, 4),
    ]


def test_headings_and_names_are_read_as_people_write_them(tmp_path):
    headings = "Activity name\tSubActivity\tFrom (s)\tTo (s)\tTarget\tFile name\n"
    (tmp_path / "work.tsv").write_text(headings + "Tea\tPour\t1\t2\tCup\ta.mp4\nTEA\tpour\t3\t4\t\ta.mp4")
    assert read_spans([str(tmp_path / "work.tsv")], None) == [
        Labelled("Pour", 1, 2, "Tea", "", "Cup", "a.mp4"),
        Labelled("Pour", 3, 4, "Tea", "", "", "a.mp4"),
    ]
