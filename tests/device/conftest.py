import threading

import pytest

from benchmarks._rig.broker import DEVICE, Listener, Mosquitto
from benchmarks._rig.noisy import made_up
from benchmarks._rig.process import Cable, DeviceProcess, small_film
from benchmarks._rig.waiting import until
from edge.config.store import ConfigStore
from edge.device import changes
from edge.device.device import Device
from edge.link.settings import SerialSettings


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return small_film(tmp_path_factory.mktemp("film") / "table.mp4", 90)


@pytest.fixture
def broker(tmp_path):
    broker = Mosquitto(tmp_path / "broker")
    yield broker
    broker.stop()


@pytest.fixture
def admin(broker):
    listener = Listener(broker)
    yield listener
    listener.close()


@pytest.fixture
def cable():
    cable = Cable()
    yield cable
    cable.close()


@pytest.fixture
def configure(tmp_path, film):
    """Writes a config with a camera and whatever else is given."""

    def write(*sections, source=film):
        path = tmp_path / "table.toml"
        path.write_text(
            f'[device]\nid = "{DEVICE}"  # by the door\n[camera]\nsource = "{source}"\n' + "".join(sections)
        )
        return path

    return write


class Running:
    """A device in this process, which is quicker to start than a child."""

    def __init__(self, path, port):
        self.path, self.shown, self.stopping, self.ending = path, [], False, None
        store = ConfigStore(path, may_be_blank=bool(port))
        self.device = Device(store, self.shown.append, port and SerialSettings(port=port))
        self.parts = self.device.parts
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def _run(self):
        self.ending = self.device.run(until=lambda: self.stopping)

    def alert(self):
        return self.parts.announcer.announce(made_up(0, 1.0))

    def routine(self):
        return self.parts.announcer.announce(made_up(1, 1.0))

    def events(self, kind):
        return [message.event for message in self.shown if message.event.type == kind]

    def outcome(self, outcome):
        return until(lambda: [event for event in self.events("config") if event.outcome == outcome], outcome)[-1]

    def stop(self):
        self.stopping = True
        self._thread.join()


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(changes, "FAILING_S", 0.5)
    started = []

    def start(path, cable=None):
        started.append(Running(path, cable and cable.port))
        if cable:
            cable.await_device()
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def online(broker, admin, configure, start):
    running = start(configure(broker.section()))
    until(lambda: running.parts.courier.delivering and running.parts.watch.frames, "the device to work")
    return running


@pytest.fixture
def launch():
    launched = []

    def launch(*arguments, **options):
        launched.append(DeviceProcess(*arguments, **options))
        return launched[-1]

    yield launch
    for child in launched:
        child.process.kill()
        child.process.wait()
