//! Bit tricks for packed positions, each with a portable twin.

/// The places of the set bits, ascending.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(place)
    })
}

/// The lowest `count` bits, for a count below 64.
#[inline]
pub fn below(count: u32) -> u64 {
    (1 << count) - 1
}

#[cfg(target_arch = "x86_64")]
static HAS_BIT_INSTRUCTIONS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    use std::arch::is_x86_feature_detected as has;
    has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
});

/// Runs `work`, compiled to count and shift bits in one instruction each where the processor can.
#[inline]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "bmi1,bmi2,lzcnt,popcnt")]
        fn newer<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        if *HAS_BIT_INSTRUCTIONS {
            // SAFETY: the processor has those features.
            return unsafe { newer(work) };
        }
    }
    work()
}

/// Runs one BMI2 instruction where the processor has it. It is written out so that it is inlined.
macro_rules! bmi2 {
    ($instruction:literal, $bits:expr, $mask:expr) => {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("bmi2") {
            let result: u64;
            // SAFETY: the processor has the instruction, which touches nothing but its registers.
            unsafe {
                std::arch::asm!(
                    concat!($instruction, " {}, {}, {}"),
                    lateout(reg) result,
                    in(reg) $bits,
                    in(reg) $mask,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            return result;
        }
    };
}

/// The low bits of `bits`, spread over the places of `mask`.
#[inline]
pub fn deposit(bits: u64, mask: u64) -> u64 {
    bmi2!("pdep", bits, mask);
    deposit_portably(bits, mask)
}

/// The bits at the places of `mask`, gathered at the low end.
#[inline]
pub fn extract(bits: u64, mask: u64) -> u64 {
    bmi2!("pext", bits, mask);
    extract_portably(bits, mask)
}

#[inline(never)]
fn deposit_portably(bits: u64, mask: u64) -> u64 {
    ones(mask).enumerate().fold(0, |all, (from, to)| all | (bits >> from & 1) << to)
}

#[inline(never)]
fn extract_portably(bits: u64, mask: u64) -> u64 {
    ones(mask).enumerate().fold(0, |all, (to, from)| all | (bits >> from & 1) << to)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_instructions_agree_with_their_twins() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..1000 {
            let (bits, mask) = random.random();
            assert_eq!(deposit(bits, mask), deposit_portably(bits, mask));
            assert_eq!(extract(bits, mask), extract_portably(bits, mask));
        }
    }
}
