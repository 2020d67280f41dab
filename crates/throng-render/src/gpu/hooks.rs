//! Joins the hooks of a scene into the two functions that `hooks.wesl` calls.

use std::collections::BTreeMap;

use throng_scene::Hook;

/// By the number that their sets' styles hold.
#[derive(Clone, Debug, Default)]
pub struct Hooks(BTreeMap<u32, Hook>);

impl Hooks {
    pub fn number_of(hook: &Hook) -> u32 {
        hook.id().short()
    }

    pub fn add(&mut self, hook: &Hook) {
        self.0.entry(Self::number_of(hook)).or_insert_with(|| hook.clone());
    }

    /// Equal for the same hooks.
    pub fn key(&self) -> Vec<u32> {
        self.0.keys().copied().collect()
    }

    pub fn wgsl(&self) -> String {
        let choice = |(stage, name): (usize, &str)| {
            let cases = self.0.iter().filter_map(|(number, hook)| {
                let function = hook.functions()[stage].take()?;
                Some(format!(
                    "case {number}u: {{ return {function}(m, place, data, position, row, uniforms); }}\n"
                ))
            });
            let (parameters, cases) = (Hook::PARAMETERS, cases.collect::<String>());
            format!(
                "fn {name}(hook: u32, {parameters}) -> mat4x4f {{ switch hook {{ {cases} default: {{ return m; }} }} }}\n"
            )
        };
        let own = self.0.values().map(|hook| hook.wgsl().to_owned());
        own.chain(["run_vertex_hook", "run_surface_hook"].into_iter().enumerate().map(choice)).collect()
    }
}
