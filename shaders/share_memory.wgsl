// The first step of a workgroup's reduction, on any device: every thread stashes its own sum.

const MOST_COLUMNS = THREADS;

struct Lane {
    @builtin(local_invocation_index) thread: u32,
}

fn share(row: u32, sum: vec3f, lane: Lane) {
    put(row, lane.thread, sum);
}

fn shared_columns(lane: Lane) -> u32 {
    return THREADS;
}
