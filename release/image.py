"""A card image: the boot partition, two root slots of which one is spare, and a data partition that grows."""

import lzma
import os
from pathlib import Path

from edge.boards.profile import PROFILES, Image, boards
from edge.errors import InputError
from release import deb, root
from release.tools import CACHE, DIST, ROOT, copy, emptied, run, write

CARD = ROOT / "release/card"
MIB = 1 << 20
BOOT, SLOT, SPARE, DATA = (4, 252), (256, 768), (1024, 768), (1792, 256)
"""Where each partition starts and how long it is, in MiB."""
EVERY_BOARD = ("squashfs", "virtio_blk", "i6300esb")
"""The last two let any image start under QEMU."""


def build(board: str, folder: Path = DIST) -> Path:
    recipes = {name: profile.image for name, profile in boards().items() if profile.image}
    if not (recipe := recipes.get(board)):
        raise InputError(f"BOARD should be {' or '.join(recipes)}. Other boards take the package: `make deb`.")
    work = emptied(CACHE / "card")
    parts = {
        BOOT: _boot(board, recipe, work),
        SLOT: _slot(root.assemble(deb.build(compress=False)), work / "slot.img"),
        DATA: _data(work / "data.img"),
    }
    folder.mkdir(exist_ok=True)
    return _join(parts, folder / f"catwalk-{deb.PROJECT['version']}-{board}.img")


def _boot(board: str, recipe: Image, work: Path) -> Path:
    files, debian, version = work / "boot", root.debian(), root.kernel_version()
    copy(debian / "usr/lib/raspi-firmware", files)
    copy(debian / f"boot/vmlinuz-{version}", files / "vmlinuz")
    for tree in recipe.device_trees:
        copy(debian / f"usr/lib/linux-image-{version}" / tree, files / Path(tree).name)
    copy(PROFILES / board / "config.txt", files / "config.txt")
    copy(CARD / "cmdline.txt", files / "cmdline.txt")
    copy(debian / "usr/share/doc/raspi-firmware/copyright", files / "LICENCE.firmware.txt")
    write(files / "README.txt", (CARD / "README.txt").read_text().replace("\n", "\r\n"))
    _initramfs([*EVERY_BOARD, *recipe.modules], work / "initramfs", files / "initrd.img")
    run("mkfs.vfat", "-F", "32", "-n", "CATWALK", "-C", work / "boot.img", BOOT[1] * 1024)
    run("mcopy", "-s", "-i", work / "boot.img", *files.iterdir(), "::")
    return work / "boot.img"


def _initramfs(modules: list[str], folder: Path, archive: Path) -> None:
    copy(root.debian() / "usr/bin/busybox", folder / "busybox")
    copy(CARD / "init", folder / "init")
    (folder / "modules").mkdir()
    options = "-d", root.debian(), "-S", root.kernel_version(), "-C", "/dev/null", "--show-depends"
    plan = [line.split() for module in modules for line in run("modprobe", *options, module).splitlines()]
    for order, file in enumerate(dict.fromkeys(Path(words[1]) for words in plan if words[0] == "insmod")):
        (folder / f"modules/{order:02}-{file.stem}").write_bytes(lzma.decompress(file.read_bytes()))
    names = "\n".join(str(path.relative_to(folder)) for path in sorted(folder.rglob("*")))
    run("cpio", "--create", "--format=newc", "--owner=0:0", "-O", archive, input=names, cwd=folder)


def _slot(files: Path, partition: Path) -> Path:
    """LZ4 is the quickest for a small processor to unpack."""
    run("mksquashfs", files, partition, "-all-root", "-no-xattrs", "-comp", "lz4", "-processors", "1", "-quiet")
    return partition


def _data(partition: Path) -> Path:
    run("mke2fs", "-q", "-t", "ext4", "-T", "default", "-b", "4096", "-L", "catwalk-data", partition, f"{DATA[1]}M")
    return partition


def _join(parts: dict[tuple[int, int], Path], image: Path) -> Path:
    os.truncate(write(image, ""), sum(DATA) * MIB)
    kinds = {BOOT: "c,*", SLOT: "83", SPARE: "83", DATA: "83"}
    run(
        "sfdisk", "--quiet", image, input="".join(f"{start}M,{size}M,{kind}\n" for (start, size), kind in kinds.items())
    )
    for (start, size), part in parts.items():
        if part.stat().st_size > size * MIB:
            raise InputError(f"{part.name} has outgrown its {size} MiB.")
        run("dd", f"if={part}", f"of={image}", "bs=1M", f"seek={start}", "conv=notrunc,sparse")
    return image
