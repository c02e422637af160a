"""The modes of real sensors, in the form in which the vendors' programs print them."""


def rpicam(*cameras):
    lines = ["Available cameras", "-----------------"]
    for index, formats in enumerate(cameras):
        lines.append(f"{index} : sensor [4056x3040 12-bit RGGB] (/base/soc/i2c0mux/i2c@1/sensor@10)")
        for place, (name, modes) in enumerate(formats.items()):
            start = f"    {'      ' if place else 'Modes:'} '{name}' : "
            for size, fps, crop in modes:
                lines.append(f"{start}{size} [{fps:.2f} fps - {crop} crop]")
                start = " " * len(start)
    return "\n".join([*lines, ""])


def argus(*modes):
    line = "GST_ARGUS: {} FR = {} fps Duration = 47619048 ; Analog Gain range min 1.000000, max 10.625000;\n\n"
    return "GST_ARGUS: Available Sensor modes :\n" + "".join(line.format(*mode) for mode in modes)


MODULE_1 = {
    "SGBRG10_CSI2P": [
        ("640x480", 58.92, "(16, 0)/2560x1920"),
        ("1296x972", 46.34, "(0, 0)/2592x1944"),
        ("1920x1080", 32.81, "(348, 434)/1928x1080"),
        ("2592x1944", 15.63, "(0, 0)/2592x1944"),
    ]
}
MODULE_2 = {
    name: [
        ("640x480", 206.65, "(1000, 752)/1280x960"),
        ("1640x1232", binned_fps, "(0, 0)/3280x2464"),
        ("1920x1080", 47.57, "(680, 692)/1920x1080"),
        ("3280x2464", 21.19, "(0, 0)/3280x2464"),
    ]
    for name, binned_fps in (("SRGGB10_CSI2P", 41.85), ("SRGGB8", 83.7))
}
MODULE_3 = {
    "SRGGB10_CSI2P": [
        ("1536x864", 120.13, "(768, 432)/3072x1728"),
        ("2304x1296", 56.03, "(0, 0)/4608x2592"),
        ("4608x2592", 14.35, "(0, 0)/4608x2592"),
    ]
}
HIGH_QUALITY = {
    "SRGGB10_CSI2P": [("1332x990", 120.05, "(696, 528)/2664x1980")],
    "SRGGB12_CSI2P": [
        ("2028x1080", 50.03, "(0, 440)/4056x2160"),
        ("2028x1520", 40.01, "(0, 0)/4056x3040"),
        ("4056x3040", 10, "(0, 0)/4056x3040"),
    ],
}
MODULE_2_ON_JETSON = argus(
    ("3280 x 2464", "21.000000"),
    ("3280 x 1848", "28.000001"),
    ("1920 x 1080", "29.999999"),
    ("1640 x 1232", "29.999999"),
    ("1280 x 720", "59.999999"),
)
HIGH_QUALITY_ON_JETSON = argus(("3840 x 2160", "29,999999"), ("1920 x 1080", "59,999999"))
