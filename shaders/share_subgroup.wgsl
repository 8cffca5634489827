// The first step of a workgroup's reduction, with subgroups: each stashes the sum of its threads.

// The host uses this form only where a subgroup has at least four threads.
const MOST_COLUMNS = THREADS / 4;

struct Lane {
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) within: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
}

fn share(row: u32, sum: vec3f, lane: Lane) {
    let total = subgroupAdd(sum);
    if lane.within == 0 {
        put(row, lane.subgroup, total);
    }
}

fn shared_columns(lane: Lane) -> u32 {
    return lane.subgroups;
}
