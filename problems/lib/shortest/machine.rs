//! What the processor and the system offer beyond portable Rust. None of it
//! changes a result.

use super::orders::Block;
use std::array::from_fn;

pub type Words = [u32; 8];

/// Lane by lane operations, in portable form. Hot loops are compiled once for
/// each instruction set.
pub trait Instructions: Copy {
    /// `a[b[0]]`, `a[b[1]]`, …
    fn shuffle(self, a: &Block, b: &Block) -> Block {
        b.map(|lane| a[usize::from(lane) % a.len()])
    }
    fn permute(self, a: &Words, b: &Words) -> Words {
        b.map(|lane| a[lane as usize % a.len()])
    }
    fn least(self, a: &Block, b: &Block) -> Block {
        from_fn(|lane| a[lane].min(b[lane]))
    }
    fn add(self, a: &Block, b: &Block) -> Block {
        from_fn(|lane| a[lane].saturating_add(b[lane]))
    }
    fn subtract(self, a: &Block, b: &Block) -> Block {
        from_fn(|lane| a[lane].saturating_sub(b[lane]))
    }
    /// Bit 1 of each lane.
    fn twos(self, a: &Block) -> u16 {
        a.iter()
            .rev()
            .fold(0, |bits, lane| bits << 1 | u16::from(lane >> 1 & 1))
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Instructions for Portable {}

/// A hot loop. All that `run` calls must be inlined to get the instructions.
pub trait Kernel {
    type Output;
    fn run<I: Instructions>(self, instructions: I) -> Self::Output;
}

/// Runs `kernel` with the best instructions that this processor has.
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        // SAFETY: the features were just detected.
        return unsafe { avx2::run(kernel) };
    }
    kernel.run(Portable)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{Block, Instructions, Kernel, Words};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    /// Exists only inside `run`, so where there is one, there is AVX2.
    #[derive(Clone, Copy)]
    struct Avx2;

    #[target_feature(enable = "avx2,popcnt")]
    pub unsafe fn run<K: Kernel>(kernel: K) -> K::Output {
        kernel.run(Avx2)
    }

    macro_rules! instruction {
        ($name:ident, $array:ty, $vector:ty, $intrinsic:ident) => {
            #[inline(always)]
            fn $name(self, a: &$array, b: &$array) -> $array {
                // SAFETY: there is AVX2, and both types hold any bytes.
                unsafe {
                    let a = transmute::<$array, $vector>(*a);
                    let b = transmute::<$array, $vector>(*b);
                    transmute::<$vector, $array>($intrinsic(a, b))
                }
            }
        };
    }

    impl Instructions for Avx2 {
        instruction!(shuffle, Block, __m128i, _mm_shuffle_epi8);
        instruction!(permute, Words, __m256i, _mm256_permutevar8x32_epi32);
        instruction!(least, Block, __m128i, _mm_min_epu8);
        instruction!(add, Block, __m128i, _mm_adds_epu8);
        instruction!(subtract, Block, __m128i, _mm_subs_epu8);

        #[inline(always)]
        fn twos(self, a: &Block) -> u16 {
            // SAFETY: as above.
            unsafe { _mm_movemask_epi8(_mm_slli_epi16(transmute::<Block, __m128i>(*a), 6)) as u16 }
        }
    }
}

/// `count` copies of `block`, on huge pages where Linux grants them: they save
/// most page faults, and most address translations in random look-ups.
pub fn huge_vec<T: Copy>(block: T, count: usize) -> Vec<T> {
    let mut blocks: Vec<T> = Vec::with_capacity(count);
    #[cfg(target_os = "linux")]
    {
        extern "C" {
            fn madvise(start: *mut u8, length: usize, advice: i32) -> i32;
        }
        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: i32 = 14;
        let start = blocks.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length =
            (count * std::mem::size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range is inside the allocation, and the advice changes no byte.
            unsafe { madvise(start.add(skipped), length, MADV_HUGEPAGE) };
        }
    }
    blocks.resize(count, block);
    blocks
}
