// The room of `probe_grid.rs`: a box from -1 to 1.

const RADIUS = 0.15;
// The box that the grid's cells fill, around the origin.
const GRID_BOX = vec3(1.86, 1.86, 2.48);

struct Scene {
    // One for each face of each probe.
    cameras: array<mat4x4f, 6 * PROBES>,
    positions: array<vec4f, PROBES>,
    // The radiance of each wall, in the order +X -X +Y -Y +Z -Z, and then of the window.
    colours: array<vec4f, 7>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var volume: texture_3d<f32>;
@group(0) @binding(2) var blend: sampler;
// Only the functions that read the buffer need this bound.
@group(0) @binding(3) var<storage> sh_coefficients: array<vec4f>;

fn wall_colour(p: vec3f) -> vec3f {
    if p.x < -0.999 && all(abs(p.yz - vec2(0.3, -0.3)) < vec2(0.4)) {
        return scene.colours[6].rgb;
    }
    let a = abs(p);
    let axis = select(select(2, 1, a.y > a.z), 0, a.x > max(a.y, a.z));
    return scene.colours[2 * axis + i32(p[axis] < 0.0)].rgb;
}

struct Vertex {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

// The box as one strip of 14 vertices. The instance picks the camera.
@vertex
fn room_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) camera: u32) -> Vertex {
    let position = 2.0 * vec3f((vec3(0x287au, 0x02afu, 0x31e3u) >> vec3(vertex)) & vec3(1)) - 1.0;
    return Vertex(scene.cameras[camera] * vec4(position, 1.0), position);
}

@fragment
fn room_fragment(vertex: Vertex) -> @location(0) vec4f {
    return vec4(wall_colour(vertex.position), 1.0);
}

// One triangle over the picture. Its position is the ray through each pixel.
@vertex
fn picture_vertex(@builtin(vertex_index) vertex: u32) -> Vertex {
    let corner = 4.0 * vec2f(vec2(vertex & 1, vertex >> 1)) - 1.0;
    return Vertex(vec4(corner, 0.0, 1.0), vec3(0.5 * corner, -1.0));
}

// A white ball at each probe, lit from the volume, seen from +Z through the near wall.
@fragment
fn picture_fragment(vertex: Vertex) -> @location(0) vec4f {
    let eye = vec3(0.0, 0.0, 3.0);
    let ray = normalize(vertex.position);
    let exits = (sign(ray) - eye) / ray;
    var distance = min(exits.x, min(exits.y, exits.z));
    var colour = wall_colour(eye + distance * ray);
    for (var probe = 0u; probe < PROBES; probe++) {
        let centre = scene.positions[probe].xyz - eye;
        let along = dot(centre, ray);
        let half_chord_squared = RADIUS * RADIUS - dot(centre, centre) + along * along;
        let hit = along - sqrt(max(half_chord_squared, 0.0));
        if half_chord_squared > 0.0 && hit < distance {
            distance = hit;
            colour = sh_l2_irradiance(volume, blend, (eye + hit * ray) / GRID_BOX + 0.5, normalize(hit * ray - centre)) / 3.14159265;
        }
    }
    return vec4(colour, 1.0);
}
