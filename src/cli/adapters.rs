//! `shproj adapters`

use super::failure::{Failure, Result};
use super::options::describe_adapter;
use super::output;

/// List the GPUs that wgpu sees, best first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj adapters")]
pub struct Adapters {}

impl Adapters {
    pub fn run(self) -> Result {
        let adapters = shproj::gpu::adapters();
        if adapters.is_empty() {
            return Err(Failure::Failed(
                "no GPU adapter was found; install a Vulkan, Metal or Direct3D 12 driver".into(),
            ));
        }
        adapters.iter().enumerate().try_for_each(|(number, adapter)| {
            let has_subgroups = adapter.features().contains(shproj::wgpu::Features::SUBGROUP);
            let subgroups = if has_subgroups { "subgroups" } else { "no subgroups" };
            output::print(format!("{number}  {}, {subgroups}\n", describe_adapter(&adapter.get_info())))
        })
    }
}
