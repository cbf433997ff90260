"""Whether a file lies on a disk of this machine. Where that cannot be told, the answer is no."""

import os
import re
import sys
from pathlib import Path

MOUNT_TABLE = Path("/proc/self/mounts")

# The local kinds are listed because a mistake then costs only waiting. A list of network kinds would never be whole.
_LOCAL_KINDS = frozenset(
    {"aufs", "bcachefs", "btrfs", "ecryptfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "fuseblk", "jfs", "nilfs2"}
    | {"ntfs", "ntfs3", "overlay", "ramfs", "reiserfs", "rootfs", "tmpfs", "vfat", "xfs", "zfs"}
)
_WINDOWS_LOCAL_DRIVES = (2, 3, 6)  # removable, fixed, in memory


def is_local(path: Path) -> bool:
    path = path.resolve()
    if sys.platform == "win32":
        import ctypes

        return ctypes.windll.kernel32.GetDriveTypeW(path.anchor) in _WINDOWS_LOCAL_DRIVES
    try:
        mounts = _linux_mounts() if MOUNT_TABLE.exists() else _bsd_mounts()
    except OSError:
        return False
    return next((mounts[place] for place in map(str, (path, *path.parents)) if place in mounts), False)


def _linux_mounts() -> dict[str, bool]:
    """Whether each mount point is local. Of two mounts at one point, the later hides the earlier."""
    mounts = {}
    for line in MOUNT_TABLE.read_bytes().splitlines():
        _, escaped, kind, *_ = line.split(b" ")
        point = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), escaped)
        mounts[os.fsdecode(point)] = os.fsdecode(kind) in _LOCAL_KINDS
    return mounts


def _bsd_mounts() -> dict[str, bool]:
    """The same from lines such as `/dev/disk1 on /Users (apfs, local, journaled)`."""
    import subprocess

    listing = os.fsdecode(subprocess.run(["/sbin/mount"], capture_output=True, check=False).stdout)
    lines = re.findall(r" on (/.*?)(?: type \S+)? \(([^()]*)\)$", listing, re.MULTILINE)
    return {point: "local" in flags.split(", ") for point, flags in lines}
