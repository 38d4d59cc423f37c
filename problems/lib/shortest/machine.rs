//! Vector instructions and huge pages, where present. They change no result.

use std::array::from_fn;
use std::ops::{Deref, DerefMut};
#[cfg(target_arch = "aarch64")]
use std::{arch::aarch64::*, mem::transmute as cast};
#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute as cast};

/// The bytes that one shuffle can choose among.
pub const BLOCK: usize = 16;
pub type Block = [u8; BLOCK];

/// Whether the processor has AVX2, or NEON on Arm.
#[derive(Clone, Copy)]
pub struct Simd(bool);

/// Compiles `work` with and without AVX2, and runs the one that suits. Only
/// code that is inlined into it gains.
pub fn run<T>(work: impl FnOnce(Simd) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "avx2,popcnt")]
        unsafe fn with_avx2<T>(work: impl FnOnce(Simd) -> T) -> T {
            work(Simd(true))
        }
        // SAFETY: the features were just detected.
        return unsafe { with_avx2(work) };
    }
    work(Simd(cfg!(all(
        target_arch = "aarch64",
        target_feature = "neon"
    ))))
}

// SAFETY: the flag vouches for the instructions, and the casts are between plain bytes.
#[allow(unknown_lints, clippy::missing_transmute_annotations)]
impl Simd {
    /// Lowers each lane of `best` to one more than the chosen lane of its half's source.
    #[inline(always)]
    pub fn relax(self, best: &mut [Block; 2], sources: [&Block; 2], lanes: &[Block; 2]) {
        if self.0 {
            #[cfg(target_arch = "x86_64")]
            return unsafe {
                let both = _mm256_set_m128i(cast(*sources[1]), cast(*sources[0]));
                let near = _mm256_shuffle_epi8(both, cast(*lanes));
                let via = _mm256_adds_epu8(near, _mm256_set1_epi8(1));
                *best = cast(_mm256_min_epu8(cast(*best), via));
            };
            #[cfg(target_arch = "aarch64")]
            return (0..2).for_each(|half| unsafe {
                let near = vqtbl1q_u8(cast(*sources[half]), cast(lanes[half]));
                best[half] = cast(vminq_u8(cast(best[half]), vqaddq_u8(near, vdupq_n_u8(1))));
            });
        }
        let via = |half: usize, i: usize| {
            sources[half][lanes[half][i] as usize % BLOCK].saturating_add(1)
        };
        *best = from_fn(|half| from_fn(|i| best[half][i].min(via(half, i))));
    }

    /// The words at the chosen `lanes`.
    #[inline(always)]
    pub fn permute(self, words: [u32; 8], lanes: [u32; 8]) -> [u32; 8] {
        if self.0 {
            #[cfg(target_arch = "x86_64")]
            return unsafe { cast(_mm256_permutevar8x32_epi32(cast(words), cast(lanes))) };
        }
        lanes.map(|lane| words[lane as usize % 8])
    }
}

/// Starts to fetch an item into the cache. The address need not be valid.
#[inline(always)]
pub fn prefetch<T>(_item: *const T) {
    // SAFETY: every x86-64 has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        _mm_prefetch(_item.cast(), _MM_HINT_T0)
    }
}

/// Gathers one bit from each of eight bytes.
#[inline(always)]
pub fn gather_bit(bytes: &[u8], bit: u32) -> u8 {
    const BIT_0_OF_EACH: u64 = u64::from_le_bytes([1; 8]);
    // Byte 7 - i of this is 2 to the i. Times bit 0 of byte i, that is bit i of the top byte.
    const TO_TOP_BYTE: u64 = u64::from_be_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
    let bytes = u64::from_le_bytes(std::convert::TryInto::try_into(bytes).unwrap());
    ((bytes >> bit & BIT_0_OF_EACH).wrapping_mul(TO_TOP_BYTE) >> 56) as u8
}

/// A slice on huge pages, which save page faults and address translations.
pub struct Huge<T>(Vec<T>, std::ops::Range<usize>);

impl<T: Copy + Default> Huge<T> {
    pub fn zeroed(length: usize) -> Self {
        const PAGE: usize = 2 << 20;
        let size = std::mem::size_of::<T>();
        let items = vec![T::default(); length + 2 * PAGE / size];
        let start = items.as_ptr().align_offset(PAGE).min(PAGE / size);
        #[cfg(target_os = "linux")]
        {
            extern "C" {
                fn madvise(start: *const u8, length: usize, advice: i32) -> i32;
            }
            const MADV_HUGEPAGE: i32 = 14;
            let bytes = (length * size / PAGE + 1) * PAGE;
            // SAFETY: the range is inside `items`, and the advice changes no byte.
            unsafe { madvise(items[start..].as_ptr().cast(), bytes, MADV_HUGEPAGE) };
        }
        Huge(items, start..start + length)
    }
}

impl<T> Deref for Huge<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0[self.1.clone()]
    }
}

impl<T> DerefMut for Huge<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0[self.1.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_instruction_sets_follow_the_definitions() {
        for simd in [Simd(false), run(|simd| simd)] {
            let sources: [Block; 2] = [from_fn(|i| i as u8), from_fn(|i| 240 + i as u8)];
            let (mut best, reverse) = ([[9; 16], [255; 16]], from_fn(|i| 15 - i as u8));
            simd.relax(&mut best, [&sources[0], &sources[1]], &[reverse; 2]);
            assert_eq!(best[0], [9, 9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
            assert_eq!(best[1][..4], [255, 255, 254, 253]);

            let words = simd.permute(from_fn(|i| 10 * i as u32), [7, 0, 0, 3, 4, 1, 6, 2]);
            assert_eq!(words, [70, 0, 0, 30, 40, 10, 60, 20]);
        }
    }
}
