//! Handles. Each is `Copy`, belongs to one scene, and names nothing, ever, once its object is removed.

use slotmap::DefaultKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub scene: u32,
    pub key: DefaultKey,
}

/// Names a model in one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelId(pub(crate) Handle);

/// Names a set in one scene, in 12 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SetId(pub(crate) Handle);

/// Names an instance. In a field it names that one instance and never another; in a list or a GPU feed it
/// names a row, whatever the row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId {
    pub(crate) set: SetId,
    pub(crate) row: u32,
    /// Zero outside fields.
    pub(crate) serial: u64,
}

impl InstanceId {
    /// The instance's set.
    pub fn set(self) -> SetId {
        self.set
    }

    /// Its row in the set's table. A field gives a removed instance's row to a later one.
    pub fn row(self) -> usize {
        self.row as usize
    }
}

impl AsRef<[InstanceId]> for InstanceId {
    /// One id will do wherever several would.
    fn as_ref(&self) -> &[InstanceId] {
        std::slice::from_ref(self)
    }
}
