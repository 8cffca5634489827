//! Diffuse light as a shader function: a polynomial in z times the parts of (x+iy)^m.
//!
//! Only numbers are written into the source, never a user's text.

use glam::DVec3;

use crate::{Basis, Saved, index};

/// Above this, powers of z would cancel too much in f32.
pub(super) const MAX_DEGREE: usize = 8;

pub(super) struct Language {
    /// The type of a vector, with `#` for its length.
    vector: &'static str,
    /// How a function, a constant and a local value start, with `#` for the name.
    function: &'static str,
    constant: &'static str,
    local: &'static str,
}

pub(super) const WGSL: Language =
    Language { vector: "vec#f", function: "fn #(n: vec3f) -> vec3f", constant: "const #", local: "let #" };
pub(super) const GLSL: Language =
    Language { vector: "vec#", function: "vec3 #(vec3 n)", constant: "const vec3 #", local: "vec2 #" };
pub(super) const HLSL: Language =
    Language { vector: "float#", function: "float3 #(float3 n)", constant: "static const float3 #", local: "float2 #" };

impl Language {
    pub fn write(&self, saved: &Saved) -> Vec<u8> {
        let degree = saved.sh.degree();
        let literal = |value: DVec3| {
            let [x, y, z] = (value.as_vec3() + 0.0).to_array();
            format!("{}({x:?}, {y:?}, {z:?})", self.vector.replace('#', "3"))
        };
        let mut source = String::new();
        if let Some(Some(sun)) = saved.sun {
            source +=
                "// The sun is not in sh_diffuse. Add SH_SUN_IRRADIANCE * max(dot(n, SH_SUN_DIRECTION), 0) / pi.\n";
            source += &format!("// Its angular radius is {:.5} radians.\n", sun.angular_radius);
            for (name, value) in [("SH_SUN_DIRECTION", sun.direction), ("SH_SUN_IRRADIANCE", sun.irradiance)] {
                source += &format!("{} = {};\n", self.constant.replace('#', name), literal(value.into()));
            }
            source += "\n";
        }
        source += &format!(
            "// What a white Lambert surface with unit normal n shows: irradiance / pi, to degree {degree}.\n"
        );
        source += &format!("{} {{\n", self.function.replace('#', "sh_diffuse"));
        let power = |m: usize| if m == 1 { "n".into() } else { format!("p{m}") };
        for m in 2..=degree {
            let (local, vector, p) = (self.local.replace('#', &power(m)), self.vector.replace('#', "2"), power(m - 1));
            source += &format!("    {local} = {vector}({p}.x * n.x - {p}.y * n.y, {p}.x * n.y + {p}.y * n.x);\n");
        }
        let mut terms = Vec::new();
        for m in 0..=degree {
            let polynomials = Basis::shared(degree).polynomials(m);
            for (order, part) in [(m as isize, "x"), (-(m as isize), "y")].into_iter().take(m + 1) {
                for k in 0..polynomials.len() {
                    let factor = (m..)
                        .zip(&polynomials)
                        .map(|(l, q)| DVec3::from(saved.sh.coefficients()[index(l, order)]) * q[k])
                        .sum();
                    let around = if m == 0 { String::new() } else { format!(" * {}.{part}", power(m)) };
                    if factor != DVec3::ZERO || terms.is_empty() {
                        terms.push(format!("{}{around}{}", literal(factor), " * n.z".repeat(k)));
                    }
                }
            }
        }
        (source + &format!("    return {};\n}}\n", terms.join("\n        + "))).into()
    }
}
