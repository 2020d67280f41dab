//! Buffer views that `EXT_meshopt_compression` or `KHR_meshopt_compression` has packed.

use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_collect_to_vec};

use super::schema::{Filter, Packing, PackingMode};
use crate::error::{Result, fail};

/// The codecs spend at least a bit on this many bytes, so a file cannot ask for more memory than that.
const MOST_BYTES_A_BYTE: usize = 1024;

/// The view's bytes, in words so that the filters find them aligned.
pub fn unpack(
    packed: &[u8],
    &Packing { byte_stride: stride, count, mode, filter, .. }: &Packing,
) -> Result<Vec<u32>> {
    if count.saturating_mul(stride) > packed.len().saturating_mul(MOST_BYTES_A_BYTE) {
        fail!("{} bytes cannot hold {count} elements", packed.len());
    }
    let mut words = match (mode, stride) {
        (PackingMode::Attributes, _) => vertices(packed, count, stride)?,
        (PackingMode::Triangles, _) if count % 3 != 0 => fail!("{count} indices do not make whole triangles"),
        (PackingMode::Triangles, 2) => words_of(meshopt::decode_index_buffer::<u16>(packed, count)?),
        (PackingMode::Triangles, 4) => meshopt::decode_index_buffer(packed, count)?,
        (PackingMode::Indices, 2) => words_of(meshopt::decode_index_sequence::<u16>(packed, count)?),
        (PackingMode::Indices, 4) => meshopt::decode_index_sequence(packed, count)?,
        _ => fail!("indices cannot have a stride of {stride}"),
    };
    match (filter, stride) {
        (Filter::None, _) => {}
        _ if mode != PackingMode::Attributes => fail!("indices cannot have a filter"),
        (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        (Filter::Color, 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        (Filter::Color, 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        _ => fail!("the filter {filter:?} cannot have a stride of {stride}"),
    }
    Ok(words)
}

fn words_of<T: Pod>(values: Vec<T>) -> Vec<u32> {
    pod_collect_to_vec(&values)
}

/// The decoder takes the stride as a type.
fn vertices(packed: &[u8], count: usize, stride: usize) -> Result<Vec<u32>> {
    #[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
    #[repr(transparent)]
    struct Element<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Element<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }
    macro_rules! by_words {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => cast_slice(&meshopt::decode_vertex_buffer::<Element<$words>>(packed, count)?).to_vec(),)*
                _ => fail!("the stride must be a multiple of 4 up to 256, not {stride}"),
            }
        };
    }
    Ok(by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40
        41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    ))
}
