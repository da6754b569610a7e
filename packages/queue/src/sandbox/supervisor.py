"""Process 1 of every sandbox, in Python because each backend has that.

It reads a job from stdin, runs it and prints a report. The job cannot signal process 1, and when process 1 ends the
kernel ends all the others. It is one file because it is given to `python3 -c`, so that nothing need be mounted.
"""
import ctypes, faulthandler, json, os, resource, select, signal, stat, subprocess, sys, threading, time
from contextlib import suppress

MIB = 1024 * 1024
TICK = 0.05
PR_SET_DUMPABLE = 4

job = json.loads(sys.stdin.buffer.readline())
limits, folder = job["limits"], job["folder"]

def printable(data):
    return data.decode(errors="replace")

# The caps: check that the kernel's are in force, apply the rest, and measure memory.

def read(path):
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""

def cgroup_holds(most, *names):
    values = (read("/sys/fs/cgroup/" + name).strip() for name in names)
    return any(value.isdigit() and int(value) <= most for value in values)

def process_cap_holds():
    before = resource.getrlimit(resource.RLIMIT_NPROC)
    resource.setrlimit(resource.RLIMIT_NPROC, (1, before[1]))
    try:
        if os.fork() == 0:
            os._exit(0)
        os.wait()
        return False
    except BlockingIOError:
        return True
    finally:
        resource.setrlimit(resource.RLIMIT_NPROC, before)

def why_caps_fail():
    if job["caps"] == "rlimit":
        return None if process_cap_holds() else "the kernel would ignore the process cap for this user"
    memory = cgroup_holds(limits["memoryMiB"] * MIB, "memory.max", "memory/memory.limit_in_bytes")
    if not (memory and cgroup_holds(limits["processes"], "pids.max", "pids/pids.max")):
        return "the engine ignores the memory or process cap; a rootless one needs cgroups v2 with both delegated"

def apply_caps():
    caps = {
        resource.RLIMIT_DATA: limits["memoryMiB"] * MIB,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_MSGQUEUE: 0,
        resource.RLIMIT_FSIZE: limits["diskMiB"] * MIB,
    }
    # In a container this cap would count the user's processes on the host too.
    if job["caps"] == "rlimit":
        caps[resource.RLIMIT_NPROC] = limits["processes"]
    for kind, most in caps.items():
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))

def own_caps():
    return [resource.getrlimit(kind) for name, kind in vars(resource).items() if name.startswith("RLIMIT_")]

def leave_if_starved(caps_at_start):
    """A job may lower this process's own caps, after which nothing that it measures can be trusted."""
    if own_caps() != caps_at_start:
        os.write(2, b"the command interfered with its supervisor")
        os._exit(1)

def pids():
    return [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]

def nameless_bytes(on_disk):
    """Files that are open but in no folder: deleted ones, and those that live in memory."""
    sizes, disk = {}, os.stat(folder).st_dev
    for pid in pids():
        with suppress(OSError):
            for entry in os.scandir(f"/proc/{pid}/fd"):
                info = entry.stat()
                if info.st_nlink == 0 and (info.st_dev == disk) == on_disk:
                    sizes[info.st_dev, info.st_ino] = info.st_blocks * 512
    return sum(sizes.values())

def kilobytes(text, *fields):
    return sum(int(line.split()[1]) for line in text.splitlines() if line.startswith(fields))

def memory_in_use():
    total = nameless_bytes(on_disk=False)
    for pid in pids():
        # Pss counts a page that forks share once, but a process can keep it from being read.
        shared_fairly = kilobytes(read(f"/proc/{pid}/smaps_rollup"), "Pss_Anon:", "Pss_Shmem:", "SwapPss:")
        total += 1024 * (shared_fairly or kilobytes(read(f"/proc/{pid}/status"), "RssAnon:", "RssShmem:", "VmSwap:"))
    segments = [line.split() for line in read("/proc/sysvipc/shm").splitlines()[1:]]
    return total + sum(int(fields[14]) for fields in segments if fields[6] == "0")

# The writable folder: watch it, and leave it safe for its owner. That is done inside the sandbox because there no
# link, however it is swapped, leads to another of the host's files.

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

# The job: run it, watch it and report on it.

class Output:
    """Keeps the start and the end, where a program says what it is doing and how that went."""
    def __init__(self):
        self.head, self.tail, self.total = b"", b"", 0

    def add(self, data):
        half = limits["outputBytes"] // 2
        room = half - len(self.head)
        self.head += data[:room]
        self.tail = (self.tail + data[room:])[-half:]
        self.total += len(data)

    def text(self):
        cut = self.total - len(self.head) - len(self.tail)
        return printable(self.head + (b"\n[%d bytes cut]\n" % cut if cut else b"") + self.tail)

def watch(check, reasons, done):
    pause = TICK
    while not done.wait(pause):
        began = time.monotonic()
        try:
            reason = check()
        except Exception as error:
            reason = f"its use could not be measured: {error!r}"
        if reason:
            return reasons.append(reason)
        pause = max(TICK, min(time.monotonic() - began, 1))

def too_much_memory():
    if memory_in_use() > limits["memoryMiB"] * MIB:
        return f"it used more than {limits['memoryMiB']} MiB of memory"

def reap(pid):
    """Collects every process that has ended, orphans too, and returns the exit code of one."""
    code = None
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == pid:
                code = os.waitstatus_to_exitcode(ended[1])
    return 128 - code if code and code < 0 else code

def end_the_rest():
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()

def run():
    for name, text in job["files"].items():
        with open(f"{folder}/{name}", "wb") as file:
            file.write(text.encode())
    files, reasons, done, caps_at_start = Folder(), [], threading.Event(), own_caps()
    env = dict(PATH=job["path"], HOME=folder, TMPDIR=folder, USER="sandbox", LANG="C.UTF-8", PYTHONUNBUFFERED="1")
    # Before the job starts, which could otherwise use up the process cap first.
    for check in [files.excess] + [too_much_memory] * (job["caps"] == "rlimit"):
        threading.Thread(target=watch, args=(check, reasons, done), daemon=True).start()
    child = subprocess.Popen(
        job["argv"], cwd=folder, env=env, start_new_session=True, preexec_fn=apply_caps,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    )

    stdout, stderr = Output(), Output()
    pipes = {child.stdout.fileno(): stdout, child.stderr.fileno(): stderr}
    ends_at = time.monotonic() + job["seconds"]
    while (code := reap(child.pid)) is None and not reasons:
        leave_if_starved(caps_at_start)
        for ready in select.select([0, *pipes], [], [], TICK if pipes else TICK / 10)[0]:
            data = os.read(ready, 65536)
            if ready == 0:
                reasons.append("the task ended")
            elif data:
                pipes[ready].add(data)
            else:
                del pipes[ready]
        if time.monotonic() > ends_at:
            reasons.append(f"it ran for more than {job['seconds']} s")
        if files.is_filling_disk():
            reasons.append(f"the disk has less than {limits['reserveMiB']} MiB free")
    done.set()
    end_the_rest()
    leave_if_starved(caps_at_start)
    for pipe, output in pipes.items():
        os.set_blocking(pipe, False)
        with suppress(BlockingIOError):
            while data := os.read(pipe, 65536):
                output.add(data)

    report = {"exit_code": code, "stdout": stdout.text(), "stderr": stderr.text()}
    if code is None:
        report["stopped"] = reasons[0]
    if job["kept"] and (notes := files.tidy()):
        report["tidied"] = notes
    return report

def why_not():
    if os.getpid() != 1:
        return "the sandbox has no process namespace of its own"
    # Keeps the job from tracing this process or opening its pipes.
    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        return "the supervisor cannot be shielded from the code it runs"
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        return f"The workspace is not writable for user {os.getuid()}."
    return why_caps_fail()

# Process 1 receives only the signals it handles.
signal.signal(signal.SIGINT, signal.SIG_DFL)
refusal = why_not()
# Ends the sandbox even if this program is stuck and are-sim is gone.
faulthandler.dump_traceback_later(job["deadline"], exit=True)
print(json.dumps({"refused": refusal} if refusal else run()), flush=True)
os._exit(0)
