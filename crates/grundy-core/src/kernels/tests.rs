//! Each kernel, at each level that this processor has, against a loop over single values.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn at_each_level(test: impl Fn(Level, &mut ChaCha8Rng)) {
    for level in Level::supported() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..100 {
            test(level, &mut rng);
        }
    }
}

fn sparse_bytes(rng: &mut ChaCha8Rng, count: usize) -> Vec<u8> {
    (0..count).map(|_| if rng.random_bool(0.2) { 1 << rng.random_range(0..8) } else { 0 }).collect()
}

fn assert_union(union: &[u64], bits: usize, bytes: &[u8], starts: &[usize]) {
    for bit in 0..bits {
        let expected = starts.iter().any(|start| bytes[(start + bit) / 8] >> ((start + bit) % 8) & 1 == 1);
        assert_eq!(union[bit / 64] >> (bit % 64) & 1 == 1, expected, "bit {bit}");
    }
}

#[test]
fn rows_join_their_windows() {
    at_each_level(|level, rng| {
        let bytes = sparse_bytes(rng, 200);
        let rows: Vec<[u32; 8]> =
            (0..rng.random_range(0..4)).map(|_| [(); 8].map(|()| rng.random_range(0..=136))).collect();
        let mut union = Narrow::default();
        or_rows(level, &mut union, &bytes, &rows);
        let starts = rows.iter().flat_map(|row| (0..8).map(|shift| 8 * row[shift] as usize + shift));
        assert_union(&union, NARROW_BITS, &bytes, &starts.collect::<Vec<_>>());
    });
}

#[test]
fn columns_join_their_windows() {
    at_each_level(|level, rng| {
        let bytes = sparse_bytes(rng, 100 + WIDE_BYTES);
        let columns: [Vec<usize>; 8] =
            [(); 8].map(|()| (0..rng.random_range(0..4)).map(|_| rng.random_range(0..=100)).collect());
        let mut union = Wide::default();
        or_columns(level, &mut union, &bytes, 100, columns.each_ref().map(Vec::as_slice));
        let starts = (0..8).flat_map(|shift| columns[shift].iter().map(move |back| 8 * (100 - back) + shift));
        assert_union(&union, WIDE_BITS, &bytes, &starts.collect::<Vec<_>>());
    });
}

#[test]
fn the_first_unmarked_value_is_found() {
    at_each_level(|level, rng| {
        let mut flags: Vec<u8> = (0..200).map(|_| if rng.random_bool(0.9) { 0x14 } else { 0x10 }).collect();
        let mut stamps: Vec<u8> = (0..200).map(|_| if rng.random_bool(0.7) { 7 } else { 6 }).collect();
        flags.extend([0; MEX_BYTES]);
        stamps.extend([0; MEX_BYTES]);
        let from = rng.random_range(0..=200);
        let found = level.run(
            #[inline(always)]
            || first_unmarked(&flags, 4, &stamps, 7, from),
        );
        assert_eq!(Some(found), (from..).find(|&i| flags[i] & 4 == 0 && stamps[i] != 7));
    });
}

#[test]
fn the_mex_of_a_union_is_found() {
    at_each_level(|level, rng| {
        let mex = rng.random_range(0..Chunk::BITS);
        let mut sets = [Chunk::default(); 3];
        for value in 0..Chunk::BITS {
            let set = if value == mex { 2 } else { rng.random_range(0..2) };
            sets[set].0[value / 64] |= u64::from(value <= mex || rng.random()) << (value % 64);
        }
        let found = level.run(
            #[inline(always)]
            || sets[0].union(sets[1]).mex(),
        );
        assert_eq!(found, (mex, sets[2]));
        assert!(!sets[0].union(sets[1]).is_full());
    });
}

#[test]
fn the_least_split_is_found() {
    at_each_level(|level, rng| {
        let nimbers: Vec<u16> = (0..2000).map(|_| rng.random_range(0..512)).collect();
        let total = rng.random_range(100..2000);
        let target = rng.random_range(0..512);
        let parts = rng.random_range(0..100)..total / 2;
        let expected = parts.clone().find(|&part| nimbers[part] ^ nimbers[total - part] == target);
        assert_eq!(find_split(level, &nimbers, total, parts, target), expected);
    });
}
