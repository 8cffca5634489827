//! Assembles each kernel's WGSL from the files in `shaders/`.

use std::fmt::Write;

use crate::basis::{Step, count, parity};
use crate::grid::{OCTANTS, POINTS};
use crate::texels::Encoding;
use crate::{Basis, index};

/// The highest degree whose sums all fit one thread.
pub(super) const LOW_DEGREE: usize = 8;
/// The highest degree at which subgroup sums beat shared memory.
const SUBGROUP_DEGREE: usize = 4;
/// The bands that one workgroup takes above [`LOW_DEGREE`].
pub(super) const RUN: usize = 16;
/// The width of the block of folded samples that one workgroup projects.
pub(super) const BLOCK_COLUMNS: usize = 64;
pub(super) const REDUCE_THREADS: usize = 256;

/// Where a kernel's texels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Loader {
    Grid,
    Chunk,
    Texture { grey: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Condense(Loader),
    Low { loader: Loader, degree: usize, subgroups: bool },
    Any(Loader),
    Reduce,
}

macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!("../../shaders/", $name, ".wgsl"))
    };
}

impl Kernel {
    pub fn project(loader: Loader, degree: usize, has_subgroups: bool) -> Self {
        if degree > LOW_DEGREE {
            return Self::Any(loader);
        }
        Self::Low { loader, degree, subgroups: has_subgroups && degree <= SUBGROUP_DEGREE }
    }

    pub fn loader(self) -> Loader {
        match self {
            Self::Condense(loader) | Self::Low { loader, .. } | Self::Any(loader) => loader,
            Self::Reduce => Loader::Grid,
        }
    }

    pub fn wgsl(self) -> String {
        let load = match self.loader() {
            Loader::Grid => shader!("load_grid"),
            Loader::Chunk => shader!("load_chunk"),
            Loader::Texture { .. } => shader!("load_texture"),
        };
        let project = |basis: &str, subgroups| {
            let share = if subgroups { shader!("share_subgroup") } else { shader!("share_memory") };
            [shader!("fold"), basis, share, shader!("project")].concat()
        };
        let (body, slots) = match self {
            Self::Condense(_) => (shader!("condense").into(), 0),
            Self::Low { degree, subgroups, .. } => (project(&low_basis(degree), subgroups), count(degree)),
            Self::Any(_) => (project(shader!("basis_any"), false), 2 * RUN),
            Self::Reduce => (shader!("reduce").into(), 0),
        };
        let constants = [
            ("POINTS", POINTS),
            ("OCTANTS", OCTANTS),
            ("RUN", RUN),
            ("BLOCK_COLUMNS", BLOCK_COLUMNS),
            ("REDUCE_THREADS", REDUCE_THREADS),
            ("RGBE", Encoding::Rgbe as usize),
            ("HALF", Encoding::Half as usize),
            ("GREY", usize::from(self.loader() == Loader::Texture { grey: true })),
            ("SLOTS", slots),
        ];
        let mut wgsl = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
        let source = [shader!("plan"), load, &body].concat();
        unroll(&Vec::from_iter(source.lines()), &constants, &mut wgsl);
        wgsl
    }
}

/// Every function up to `degree`, as straight-line code with the recurrence's constants in place.
fn low_basis(degree: usize) -> String {
    let mut body = String::new();
    for m in 0..=degree {
        for (l, Step { g, a, r }) in (m..).zip(Basis::shared(degree).steps(m)) {
            body += &if l == m {
                format!("q = vec2f({r:e}, 0.0);\n")
            } else {
                format!("q = advance(q, vec3f({g:e}, {a:e}, {r:e}), folded.u);\n")
            };
            for (m, part) in [(m as isize, "x"), (-(m as isize), "y")].into_iter().take(m + 1) {
                body += &format!("sums[{}] += folded.sums[{}] * (q.x * power.{part});\n", index(l, m), parity(l, m));
            }
        }
        body += "power = complex_product(power, folded.direction.xy);\n";
    }
    shader!("basis_low").replace("@terms", &body)
}

/// Repeats each `@unroll(name, count) { ... }` block with `name` as a constant from 0 up.
///
/// wgpu adds a bound to every loop, after which drivers stop unrolling and arrays leave the registers.
fn unroll(mut lines: &[&str], constants: &[(&str, usize)], wgsl: &mut String) {
    while let Some((line, rest)) = lines.split_first() {
        lines = rest;
        let directive = line.trim_start().strip_prefix("@unroll(").and_then(|rest| rest.strip_suffix(") {"));
        let Some((name, count)) = directive.and_then(|arguments| arguments.split_once(", ")) else {
            wgsl.extend([line, "\n"]);
            continue;
        };
        let constant = constants.iter().find(|(known, _)| *known == count).map(|(_, value)| *value);
        let count = constant.or(count.parse().ok()).expect("an unroll count is a number or a constant");
        let closing = line.replace(line.trim_start(), "}");
        let length = rest.iter().position(|line| *line == closing).expect("an unrolled block ends at its own indent");
        for i in 0..count {
            let _ = writeln!(wgsl, "{{ const {name} = {i}u;");
            unroll(&rest[..=length], constants, wgsl);
        }
        lines = &rest[length + 1..];
    }
}

/// The offset of each member of a WGSL struct, and then its size.
#[cfg(test)]
pub(super) fn layout_of(name: &str) -> Vec<(String, usize)> {
    let module = wgpu::naga::front::wgsl::parse_str(&Kernel::Condense(Loader::Chunk).wgsl()).unwrap();
    let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let wgpu::naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("{name} is no struct") };
    let offsets = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    offsets.chain([("size".into(), *span as usize)]).collect()
}

/// Asserts that a Rust struct has the layout of the WGSL struct of the same name.
#[cfg(test)]
macro_rules! assert_shared_layout {
    ($name:ident: $($field:ident)*) => {
        let ours = [$((stringify!($field), std::mem::offset_of!($name, $field)),)* ("size", size_of::<$name>())];
        let theirs = crate::gpu::source::layout_of(stringify!($name));
        assert_eq!(theirs, ours.map(|(field, offset)| (field.to_string(), offset)));
    };
}
#[cfg(test)]
pub(super) use assert_shared_layout;
