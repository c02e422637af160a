from benchmarks._rig.waiting import until
from tests.camera.rtsp_camera import rtsp_camera


def test_a_camera_that_stalls_with_its_socket_open_is_ok_only_when_it_sends_again(configure, launch):
    with rtsp_camera(frames=40, hang_up=False) as camera:
        device = launch(configure(source=camera.url))
        until(lambda: len(device.of_type("health")) >= 2, "the camera to be lost and found")
        assert camera.calls >= 2
    lost, found, *_ = device.of_type("health")
    assert (lost["state"], found["state"]) == ("no_frames", "ok")
    assert found["t"] > lost["t"]
