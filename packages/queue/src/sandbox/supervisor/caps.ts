/** Python: checks that the kernel's caps are in force, applies the rest, and measures memory. */
export const CAPS = `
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
`;
