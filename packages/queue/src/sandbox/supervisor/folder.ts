/**
 * Python: watches the writable folder, and leaves it safe for its owner. This runs inside the sandbox because there
 * no link, however it is swapped, leads to another of the host's files.
 */
export const FOLDER = `
LONGEST_PATH = 3000

def walk():
    """Yields a folder before it is listed, so that the caller can unlock or move it."""
    pending = [folder]
    yield folder, os.lstat(folder)
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                try:
                    info = entry.stat(follow_symlinks=False)
                except OSError:
                    continue
                yield entry.path, info
                if stat.S_ISDIR(info.st_mode):
                    pending.append(entry.path)

def stays_inside(path, target):
    """A ".." after a name is not trusted, since that name may itself be a link."""
    parts = [part for part in target.split("/") if part not in ("", ".")]
    ups = parts.count("..")
    return not target.startswith("/") and parts[:ups] == [".."] * ups and ups < path[len(folder):].count("/")

def safe_mode(mode):
    return mode & 0o2775 | 0o700 if stat.S_ISDIR(mode) else mode & 0o775 | 0o600

def flaw(path, info):
    """What is wrong with an entry, in a form that tells whether it was so before the command ran."""
    mode = info.st_mode
    if stat.S_ISLNK(mode):
        with suppress(OSError):
            target = os.readlink(path)
            return None if stays_inside(path, target) else ("a link out of the workspace", path, target)
    elif not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        return "a pipe or socket", path, mode
    elif stat.S_ISDIR(mode) and len(os.fsencode(path)) > LONGEST_PATH:
        return "depth", path, None
    elif safe_mode(mode) != stat.S_IMODE(mode):
        return "mode", path, mode

def share_of_disk(info):
    return info.st_blocks * 512 // (1 if stat.S_ISDIR(info.st_mode) else max(info.st_nlink, 1))

def free_bytes():
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize

class Folder:
    def __init__(self):
        self.size, self.count, self.free, self.owners_flaws = 0, 0, free_bytes(), {None}
        for path, info in walk():
            self.size += share_of_disk(info)
            self.count += 1
            if info.st_ctime < job.get("tidySince", float("inf")):
                self.owners_flaws.add(flaw(path, info))

    def new_flaw(self, path, info):
        found = flaw(path, info)
        return None if found in self.owners_flaws else found[0]

    def is_filling_disk(self):
        # The margin lets a command that frees space run on a disk that is already low.
        return job["kept"] and free_bytes() < min(limits["reserveMiB"] * MIB, self.free - 16 * MIB)

    def excess(self):
        size, count = nameless_bytes(on_disk=True) - self.size, -self.count
        for path, info in walk():
            size += share_of_disk(info)
            count += 1
            kind = self.new_flaw(path, info)
            if kind == "mode" and stat.S_ISDIR(info.st_mode) and info.st_mode & 0o500 != 0o500:
                with suppress(OSError):
                    os.chmod(path, safe_mode(info.st_mode))
            if kind == "depth":
                return f"it made a path of more than {LONGEST_PATH} bytes"
            if size > limits["diskMiB"] * MIB:
                return f"it wrote more than {limits['diskMiB']} MiB"
            if count > limits["files"]:
                return f"it made more than {limits['files']} files"

    def tidy(self):
        notes, again = [], True
        while again:
            again = False
            for path, info in walk():
                kind = self.new_flaw(path, info)
                if kind is None:
                    continue
                name = printable(os.fsencode(path[len(folder) + 1:])[:200])
                with suppress(OSError):
                    if kind in ("mode", "depth"):
                        os.chmod(path, safe_mode(info.st_mode))
                    else:
                        os.unlink(path)
                        notes.append(f"removed {name}: {kind}")
                    if kind == "depth":
                        shallow = "too-deep-" + os.urandom(6).hex()
                        os.rename(path, f"{folder}/{shallow}")
                        notes.append(f"moved a folder whose path was too long to {shallow}")
                        again = True
        return notes if len(notes) <= 20 else notes[:20] + [f"and {len(notes) - 20} more"]
`;
