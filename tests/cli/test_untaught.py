"""With nothing taught, real clips draw no claim from a model that has seen only simulated people."""

import pytest

from tests.cli.running import catwalk, events


@pytest.mark.parametrize("clip", ["tools/pens-tongs.mp4", "boat-one-part.mp4"])
def test_a_real_clip_draws_no_guess(data, tmp_path, clip):
    config = tmp_path / "desk.toml"
    config.write_text(
        '[[scene.zones]]\nrole = "bench"\npolygon = [[0.05, 0.05], [0.95, 0.05], [0.95, 0.95], [0.05, 0.95]]'
    )
    told = events(catwalk("replay", data / "bench" / clip, "--config", config).stdout)
    assert {"action"} <= {event["type"] for event in told} <= {"contact", "action", "object", "summary"}
    assert {event["name"] for event in told if event["type"] == "action"} <= {"pickup", "putdown", "press"}
    assert {kind for event in told for kind in event.get("beliefs", ())} == {"bench"}
