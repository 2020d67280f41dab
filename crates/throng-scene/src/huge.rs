//! Large arrays that are reached at random, or written once and quickly, spend most of their time on page
//! faults and address translation. Huge pages take that away, and Linux often gives them only on request.

/// Smaller arrays are left alone, so that rounding up to huge pages wastes little.
const LEAST_BYTES: usize = 4 << 20;

/// An empty vector with room for `capacity`.
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let vector = Vec::with_capacity(capacity);
    advise(&vector);
    vector
}

/// Makes room for `length` items in all, doubling as `Vec` does.
#[inline]
pub fn make_room<T: Copy>(vector: &mut Vec<T>, length: usize) {
    if length > vector.capacity() {
        let mut grown = with_capacity(length.max(2 * vector.capacity()));
        grown.extend_from_slice(vector);
        *vector = grown;
    }
}

/// Like `Vec::resize`.
#[inline]
pub fn resize<T: Copy>(vector: &mut Vec<T>, length: usize, value: T) {
    make_room(vector, length);
    vector.resize(length, value);
}

fn advise<T>(vector: &Vec<T>) {
    let bytes = vector.capacity() * size_of::<T>();
    if bytes < LEAST_BYTES {
        return;
    }
    #[cfg(target_os = "linux")]
    {
        // A multiple of every ordinary page size.
        const ALIGNMENT: usize = 1 << 16;
        let skipped = vector.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let start = vector.as_ptr().cast_mut().wrapping_byte_add(skipped);
        // SAFETY: the range lies within the vector's allocation, and this advice changes no byte of it.
        #[expect(unsafe_code)]
        let _ = unsafe {
            libc::madvise(start.cast(), (bytes - skipped) / ALIGNMENT * ALIGNMENT, libc::MADV_HUGEPAGE)
        };
    }
}
