//! Several numbers worked on at once. Each lane rounds as a lone number would, so every processor
//! gets the same result.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// How many numbers the widest instructions in use take.
pub(crate) const WIDTH: usize = 4;

pub(crate) trait Lanes<const N: usize = WIDTH>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn load(numbers: [f64; N]) -> Self;
    fn store(self) -> [f64; N];
    /// `self` in the lanes where it is the greater, and `other` in the rest.
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `then` in the lanes where `self` is over 0, and `otherwise` in the rest.
    fn if_positive(self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane in which `self` is over `other`.
    fn over(self, other: Self) -> u64;
    fn transpose(rows: [Self; N]) -> [Self; N];

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::load([value; N])
    }

    /// The first numbers of some pairs, and their second numbers.
    #[inline(always)]
    fn pairs(pairs: [[f64; 2]; N]) -> [Self; 2] {
        [0, 1].map(|place| Self::load(pairs.map(|pair| pair[place])))
    }

    /// Moves the ids whose bits are set in `lanes` to the front, with no branch, and counts them.
    #[inline(always)]
    fn pack(ids: [u32; WIDTH], lanes: u32) -> ([u32; WIDTH], usize) {
        let (order, count) = PACKINGS[lanes as usize % PACKINGS.len()];
        (Self::reorder(ids, order), count as usize)
    }

    #[inline(always)]
    fn reorder(ids: [u32; WIDTH], order: [u32; WIDTH]) -> [u32; WIDTH] {
        order.map(|lane| ids[lane as usize % WIDTH])
    }

    /// A bit for each id that is under `limit`. All must be under 2³¹.
    #[inline(always)]
    fn under(ids: [u32; WIDTH], limit: u32) -> u32 {
        (0..WIDTH).fold(0, |bits, lane| bits | u32::from(ids[lane] < limit) << lane)
    }

    /// A bit for each id that is one of `others`.
    #[inline(always)]
    fn among<const M: usize>(ids: [u32; WIDTH], others: [u32; M]) -> u32 {
        (0..WIDTH).fold(0, |bits, lane| bits | u32::from(others.contains(&ids[lane])) << lane)
    }

    /// The first numbers of some records, their second numbers, and so on.
    #[inline(always)]
    fn columns(records: [[f64; N]; N]) -> [Self; N] {
        let mut rows = [Self::splat(0.0); N];
        for lane in 0..N {
            rows[lane] = Self::load(records[lane]);
        }
        Self::transpose(rows)
    }
}

/// For each set of lanes: those lanes in order, and how many they are.
const PACKINGS: [([u32; WIDTH], u32); 1 << WIDTH] = {
    let (mut packings, mut index) = ([([0; WIDTH], 0); 1 << WIDTH], 0);
    while index < WIDTH << WIDTH {
        let (lanes, lane) = (index / WIDTH, index % WIDTH);
        let (order, count) = &mut packings[lanes];
        if lanes >> lane & 1 == 1 {
            order[*count as usize] = lane as u32;
            *count += 1;
        }
        index += 1;
    }
    packings
};

/// Work that can be done on any kind of [`Lanes`].
pub(crate) trait Kernel {
    type Output;

    /// Wide instructions reach only what is inlined, so mark this and all that it calls
    /// `#[inline(always)]`.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Runs a kernel on the widest lanes that the processor has.
#[inline(always)]
pub(crate) fn run<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { avx::run(kernel) };
    }
    kernel.run::<Plain<WIDTH>>()
}

/// The most items that [`all_but`] takes: a bit for each.
pub(crate) const GROUP: usize = 64;

/// A bit for each of `count` items that is not ruled out. `rule_out` answers for the [`WIDTH`] items
/// from the one that it is given.
#[inline(always)]
pub(crate) fn all_but(count: usize, mut rule_out: impl FnMut(usize) -> u64) -> u64 {
    let (mut ruled_out, mut start) = (0, 0);
    while start < count {
        ruled_out |= rule_out(start) << start;
        start += WIDTH;
    }
    !ruled_out & u64::MAX.unbounded_shr((GROUP - count) as u32)
}

/// The items from `start`. The last one fills any lanes that are left.
#[inline(always)]
pub(crate) fn group<T: Copy>(items: &[T], start: usize) -> [T; WIDTH] {
    match items[start..].first_chunk() {
        Some(&whole) => whole,
        None => from_fn(|lane| items[(start + lane).min(items.len() - 1)]),
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Works on any processor.
#[derive(Clone, Copy)]
pub(crate) struct Plain<const N: usize>(pub [f64; N]);

impl<const N: usize> Lanes<N> for Plain<N> {
    #[inline(always)]
    fn load(numbers: [f64; N]) -> Self {
        Self(numbers)
    }

    #[inline(always)]
    fn store(self) -> [f64; N] {
        self.0
    }

    #[inline(always)]
    fn max(self, Self(other): Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] > other[lane] { self.0[lane] } else { other[lane] }))
    }

    #[inline(always)]
    fn min(self, Self(other): Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] < other[lane] { self.0[lane] } else { other[lane] }))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.map(f64::sqrt))
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] > 0.0 { then.0[lane] } else { otherwise.0[lane] }))
    }

    #[inline(always)]
    fn over(self, other: Self) -> u64 {
        (0..N).fold(0, |bits, lane| bits | u64::from(self.0[lane] > other.0[lane]) << lane)
    }

    #[inline(always)]
    fn transpose(rows: [Self; N]) -> [Self; N] {
        from_fn(|column| Self(from_fn(|row| rows[row].0[column])))
    }
}

macro_rules! by_lane {
    ($operator:ident, $method:ident) => {
        impl<const N: usize> $operator for Plain<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    };
}

by_lane!(Add, add);
by_lane!(Sub, sub);
by_lane!(Mul, mul);
by_lane!(Div, div);

impl<const N: usize> Neg for Plain<N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(from_fn(|lane| -self.0[lane]))
    }
}

/// # Safety
///
/// `Avx` is private, so code gets it only as a type parameter from `run`, whose caller must have
/// found AVX2. These instructions need nothing else.
#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;
    use std::mem::transmute;
    use std::ops::{Add, Div, Mul, Neg, Sub};

    #[target_feature(enable = "avx2")]
    pub fn run<K: super::Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx>()
    }

    #[derive(Clone, Copy)]
    struct Avx(__m256d);

    impl super::Lanes for Avx {
        #[inline(always)]
        fn load(numbers: [f64; 4]) -> Self {
            Self(unsafe { transmute::<[f64; 4], __m256d>(numbers) })
        }

        #[inline(always)]
        fn store(self) -> [f64; 4] {
            unsafe { transmute::<__m256d, [f64; 4]>(self.0) }
        }

        #[inline(always)]
        fn max(self, other: Self) -> Self {
            Self(unsafe { _mm256_max_pd(self.0, other.0) })
        }

        #[inline(always)]
        fn min(self, other: Self) -> Self {
            Self(unsafe { _mm256_min_pd(self.0, other.0) })
        }

        #[inline(always)]
        fn sqrt(self) -> Self {
            Self(unsafe { _mm256_sqrt_pd(self.0) })
        }

        #[inline(always)]
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            unsafe {
                let is_positive = _mm256_cmp_pd::<_CMP_GT_OQ>(self.0, _mm256_setzero_pd());
                Self(_mm256_blendv_pd(otherwise.0, then.0, is_positive))
            }
        }

        #[inline(always)]
        fn over(self, other: Self) -> u64 {
            unsafe { _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_GT_OQ>(self.0, other.0)) as u64 }
        }

        #[inline(always)]
        fn pairs([a, b, c, d]: [[f64; 2]; 4]) -> [Self; 2] {
            unsafe {
                let half = transmute::<[f64; 2], __m128d>;
                let (even, odd) =
                    (_mm256_set_m128d(half(c), half(a)), _mm256_set_m128d(half(d), half(b)));
                [Self(_mm256_unpacklo_pd(even, odd)), Self(_mm256_unpackhi_pd(even, odd))]
            }
        }

        #[inline(always)]
        fn reorder(ids: [u32; 4], order: [u32; 4]) -> [u32; 4] {
            unsafe {
                let ids = transmute::<[u32; 4], __m128>(ids);
                transmute(_mm_permutevar_ps(ids, transmute::<[u32; 4], __m128i>(order)))
            }
        }

        #[inline(always)]
        fn under(ids: [u32; 4], limit: u32) -> u32 {
            unsafe {
                let ids = transmute::<[u32; 4], __m128i>(ids);
                let found = _mm_cmplt_epi32(ids, _mm_set1_epi32(limit as i32));
                _mm_movemask_ps(_mm_castsi128_ps(found)) as u32
            }
        }

        #[inline(always)]
        fn among<const M: usize>(ids: [u32; 4], others: [u32; M]) -> u32 {
            unsafe {
                let (ids, mut found) = (transmute::<[u32; 4], __m128i>(ids), _mm_setzero_si128());
                for other in others {
                    found = _mm_or_si128(found, _mm_cmpeq_epi32(ids, _mm_set1_epi32(other as i32)));
                }
                _mm_movemask_ps(_mm_castsi128_ps(found)) as u32
            }
        }

        #[inline(always)]
        fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
            unsafe {
                let front =
                    [_mm256_permute2f128_pd::<0x20>(a, c), _mm256_permute2f128_pd::<0x20>(b, d)];
                let back =
                    [_mm256_permute2f128_pd::<0x31>(a, c), _mm256_permute2f128_pd::<0x31>(b, d)];
                [
                    Self(_mm256_unpacklo_pd(front[0], front[1])),
                    Self(_mm256_unpackhi_pd(front[0], front[1])),
                    Self(_mm256_unpacklo_pd(back[0], back[1])),
                    Self(_mm256_unpackhi_pd(back[0], back[1])),
                ]
            }
        }
    }

    macro_rules! by_instruction {
        ($operator:ident, $method:ident, $instruction:ident) => {
            impl $operator for Avx {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    Self(unsafe { $instruction(self.0, other.0) })
                }
            }
        };
    }

    by_instruction!(Add, add, _mm256_add_pd);
    by_instruction!(Sub, sub, _mm256_sub_pd);
    by_instruction!(Mul, mul, _mm256_mul_pd);
    by_instruction!(Div, div, _mm256_div_pd);

    impl Neg for Avx {
        type Output = Self;

        #[inline(always)]
        fn neg(self) -> Self {
            Self(unsafe { _mm256_xor_pd(self.0, _mm256_set1_pd(-0.0)) })
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    struct EveryOperation([[f64; WIDTH]; WIDTH]);

    impl Kernel for EveryOperation {
        type Output = (Vec<Option<u64>>, u64);

        #[inline(always)]
        fn run<L: Lanes>(self) -> Self::Output {
            let ([a, b], [.., c, d]) =
                (L::pairs(self.0.map(|it| [it[0], it[1]])), L::columns(self.0));
            let results =
                [a + b, a - b, c * d, c / d, a.sqrt(), -a, a.max(b), c.min(d), b.if_positive(c, d)];
            let bits = |number: f64| (!number.is_nan()).then_some(number.to_bits());
            let (kept, count) = L::pack([0, 1, 2, 3], a.over(d) as u32);
            assert!(kept[..count].iter().map(|&lane| lane as usize).eq(set_bits(a.over(d))));
            let ids = self.0[0].map(|it| (it + 2.0).min(9.0) as u32);
            let bits_of_ids = u64::from(L::under(ids, 2) << 4 | L::among(ids, [1, 3, u32::MAX]));
            (
                results.into_iter().flat_map(L::store).map(bits).collect(),
                a.over(d) << 8 | bits_of_ids,
            )
        }
    }

    fn numbers() -> impl Strategy<Value = f64> {
        prop_oneof![-2.0..2.0, prop::sample::select(vec![0.0, -0.0, f64::INFINITY, f64::NAN])]
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn this_processor_gets_the_bits_that_any_would(
            records in prop::array::uniform4(prop::array::uniform4(numbers())),
        ) {
            let wide = run(EveryOperation(records));
            prop_assert_eq!(wide, EveryOperation(records).run::<Plain<WIDTH>>());
        }
    }
}
