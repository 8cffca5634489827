// Adds a tile's texels to its 8x8 samples; `src/grid/mod.rs` has the mathematics.
//
// A workgroup takes one tile, 64 columns at a time. Each thread walks down a column with 8 RGB
// sums. Then each thread stands for one sample, and combines the columns from shared memory.

const THREADS = POINTS * POINTS;
// One more than a row needs, so that neighbouring rows fall in different memory banks.
const PITCH = THREADS + 1;

var<workgroup> column_sums: array<vec4f, POINTS * PITCH>;
var<workgroup> column_weights: array<f32, POINTS * PITCH>;

struct Column {
    red: mat2x4f,
    green: mat2x4f,
    blue: mat2x4f,
    flaws: f32,
}

fn weights(table: u32, texel: u32) -> mat2x4f {
    return mat2x4(tables[table + 2 * texel], tables[table + 2 * texel + 1]);
}

fn add_texel(column: ptr<function, Column>, layer: u32, at: vec2u) {
    let texel = load(layer, at);
    let weight = weights(plan.row_weights, at.y);
    column.red += weight * texel.r;
    column.green += weight * texel.g;
    column.blue += weight * texel.b;
    column.flaws += texel.a;
}

fn sum_column(layer: u32, x: u32, top: u32, bottom: u32) -> Column {
    var column: Column;
    var y = top;
    for (; y + 8 <= bottom; y += 8) {
        @unroll(k, 8) {
            add_texel(&column, layer, vec2(x, y + k));
        }
    }
    for (; y < bottom; y++) {
        add_texel(&column, layer, vec2(x, y));
    }
    return column;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let window = open_window(group.z);
    let tile = window.first_tile + group.xy;
    if any(tile * POINTS >= plan.samples) {
        return;
    }
    let across = vec2u(tables[plan.column_tiles + tile.x].xy);
    let down = vec2u(tables[plan.row_tiles + tile.y].xy);
    let start = max(vec2(across.x, down.x), window.start);
    let end = min(vec2(across.y, down.y), window.end);
    if any(start >= end) {
        return;
    }

    let point = vec2(thread % POINTS, thread / POINTS);
    var sum = vec4f();
    for (var left = start.x; left < end.x; left += THREADS) {
        var column = Column();
        var weight = mat2x4f();
        if left + thread < end.x {
            column = sum_column(window.layer, left + thread, start.y, end.y);
            weight = weights(plan.column_weights, left + thread);
        }
        @unroll(k, POINTS) {
            let colour = vec3(column.red[k / 4][k % 4], column.green[k / 4][k % 4], column.blue[k / 4][k % 4]);
            column_sums[k * PITCH + thread] = vec4(colour, column.flaws);
            column_weights[k * PITCH + thread] = weight[k / 4][k % 4];
        }
        workgroupBarrier();
        var part = vec4f();
        for (var first = 0u; first < min(THREADS, end.x - left); first += 8) {
            @unroll(k, 8) {
                part += column_sums[point.y * PITCH + first + k]
                    * vec4(vec3(column_weights[point.x * PITCH + first + k]), 1.0);
            }
        }
        sum += part;
        workgroupBarrier();
    }

    let at = tile * POINTS + point;
    if all(at < plan.samples) {
        // Every thread has the tile's count of flaws; one sample keeps it.
        grid[grid_index(window.layer, at)] += vec4(sum.rgb, select(0.0, sum.a, thread == 0));
    }
}
