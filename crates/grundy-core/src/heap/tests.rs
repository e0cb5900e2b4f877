//! Each method against the textbook mex, and the published periods.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn mex(options: impl IntoIterator<Item = u16>) -> u16 {
    let mut seen = vec![false; 1 << 13];
    for option in options {
        seen[usize::from(option)] = true;
    }
    seen.iter().position(|seen| !seen).unwrap() as u16
}

fn naive_octal(digits: &[u8], heaps: usize) -> Vec<u16> {
    let mut nimbers: Vec<u16> = Vec::new();
    for heap in 0..heaps {
        let mut options = Vec::new();
        for (take, digit) in digits.iter().enumerate().take(heap + 1) {
            let left = heap - take;
            if digit & 1 != 0 && left == 0 {
                options.push(0);
            }
            if digit & 2 != 0 && left > 0 {
                options.push(nimbers[left]);
            }
            if digit & 4 != 0 {
                options.extend((1..=left / 2).map(|part| nimbers[part] ^ nimbers[left - part]));
            }
        }
        nimbers.push(mex(options));
    }
    nimbers
}

fn naive_next(before: &[u16], takes: &[usize], splits: &[Split]) -> u16 {
    let heap = before.len();
    let mut options: Vec<u16> =
        takes.iter().filter_map(|take| Some(before[heap.checked_sub(*take)?])).collect();
    for split in splits.iter().filter(|split| split.take <= heap) {
        let left = heap - split.take;
        let parts = (split.least..=left / 2).filter(|part| !(split.unequal && 2 * part == left));
        options.extend(parts.map(|part| before[part] ^ before[left - part]));
    }
    mex(options)
}

fn extended(mut sequence: Sequence, heaps: u64) -> Sequence {
    sequence.extend(heaps, &Budget::default()).unwrap();
    sequence
}

fn octal(code: &str, heaps: u64) -> Sequence {
    let digits: Vec<u8> = code.bytes().filter(|&byte| byte != b'.').map(|byte| byte - b'0').collect();
    extended(Sequence::octal(&digits).unwrap(), heaps)
}

fn listed(sequence: &Sequence, heaps: u64) -> Vec<u16> {
    (0..heaps).map(|heap| sequence.get(heap).unwrap()).collect()
}

#[test]
fn random_octal_games_match_the_naive_mex() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for round in 0..150 {
        let mut digits: Vec<u8> = (0..rng.random_range(2..6)).map(|_| rng.random_range(0..8)).collect();
        digits[0] = if rng.random_bool(0.2) { 4 } else { 0 };
        let heaps = if round % 5 == 0 { 3000 } else { 400 };
        let sequence = extended(Sequence::octal(&digits).unwrap(), heaps);
        assert_eq!(listed(&sequence, heaps), naive_octal(&digits, heaps as usize), "{digits:?}");
    }
}

/// Most of these stop early on a period, so this tests the periodicity theorems too.
#[test]
fn random_irregular_games_match_the_naive_mex() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut proved = 0;
    for round in 0..1500 {
        let first: Vec<u16> = (0..rng.random_range(0..8)).map(|_| rng.random_range(0..3)).collect();
        let takes: Vec<usize> = (0..rng.random_range(0..3)).map(|_| rng.random_range(1..7)).collect();
        let splits: Vec<Split> = (0..rng.random_range(0..3))
            .map(|_| Split {
                take: rng.random_range(0..4),
                least: rng.random_range(0..5),
                unequal: rng.random(),
            })
            .filter(|split| split.take + split.least > 0)
            .collect();
        let heaps = if round % 50 == 0 { 2500 } else { 150 };
        let mut sequence = Sequence::new(&first, &takes, &splits);
        // One heap at a time at first, so that a period is claimed at the earliest moment.
        for count in (0..100).chain([heaps]) {
            sequence.extend(count, &Budget::default()).unwrap();
        }
        let mut expected = first.clone();
        while expected.len() < heaps as usize {
            expected.push(naive_next(&expected, &takes, &splits));
        }
        assert_eq!(listed(&sequence, heaps), expected, "{first:?} {takes:?} {splits:?}");
        proved += usize::from(sequence.period().is_some());
    }
    assert!(proved > 500, "only {proved} periods were proved");
}

#[test]
fn long_runs_of_takes_match_the_naive_mex() {
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    for _ in 0..60 {
        let mut run = || {
            let least = rng.random_range(1..100);
            least..least + rng.random_range(0..90)
        };
        let takes: Vec<usize> = run().chain(run()).chain(run().take(2)).collect();
        let mut expected = vec![rng.random_range(0..70), 0];
        let sequence = extended(Sequence::new(&expected, &takes, &[]), 900);
        while expected.len() < 900 {
            expected.push(naive_next(&expected, &takes, &[]));
        }
        assert_eq!(listed(&sequence, 900), expected, "{takes:?}");
    }
}

#[test]
fn a_seen_period_is_the_least_that_fills_the_last_half() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..3000 {
        let cycle: Vec<bool> = (0..rng.random_range(1..20)).map(|_| rng.random_bool(0.2)).collect();
        let mut values: Vec<bool> = cycle.iter().copied().cycle().take(rng.random_range(8..90)).collect();
        let count = values.len();
        let flipped = rng.random_range(0..values.len());
        values[flipped] ^= true;
        let expected = (1..count).find_map(|length| {
            let start =
                (0..count - length).rfind(|&at| values[at] != values[at + length]).map_or(0, |at| at + 1);
            let is_long = count - start >= count.div_ceil(2).max(8).max(3 * length);
            is_long.then_some(Period { start: start as u64, length: length as u64, proved: false })
        });
        assert_eq!(Period::seen(&values), expected, "{values:?}");
    }
}

/// Masks come into use only on long sequences, where each heap is checked against those before it.
#[test]
fn sparse_games_match_the_naive_mex_on_sampled_heaps() {
    let split = |take, unequal| Split { take, least: 1, unequal };
    let games = [
        (vec![0, 0], vec![1], vec![split(1, false)]),
        (vec![], vec![], vec![split(0, true)]),
        (vec![0, 1, 2, 0], vec![1, 2, 3], vec![split(2, false), split(3, false)]),
    ];
    for (first, takes, splits) in games {
        let sequence = extended(Sequence::new(&first, &takes, &splits), 40_000);
        let values = sequence.values();
        for heap in (first.len()..values.len()).step_by(97) {
            assert_eq!(values[heap], naive_next(&values[..heap], &takes, &splits), "{splits:?} at {heap}");
        }
    }
}

#[test]
fn a_sparse_space_is_the_same_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| octal("0.6", 30_000).into_values())
    });
    assert!(one == three && one.len() == 30_000);
}

#[test]
fn grundys_game_has_the_textbook_sum() {
    let sequence = extended(Sequence::new(&[], &[], &[Split { take: 0, least: 1, unequal: true }]), 100_001);
    assert_eq!(sequence.values().iter().map(|&nimber| u64::from(nimber)).sum::<u64>(), 6_157_260);
    assert_eq!(sequence.period(), None);
}

#[test]
fn published_periods_are_proved() {
    let published = [
        ("0.07", 34, 53),
        ("0.77", 12, 71),
        ("0.127", 4, 46_578),
        ("0.16", 149_459, 105_351),
        ("0.56", 144, 326_640),
    ];
    for (code, length, start) in published {
        assert_eq!(octal(code, u64::MAX).period(), Some(Period { start, length, proved: true }), "{code}");
    }
}

#[test]
fn a_short_prefix_proves_no_period() {
    assert_eq!(octal("0.4", 3).period(), None);
    assert_eq!(octal("0.04", 4).period(), None);
    assert_eq!(octal("0.77", 2 * 71 + 2 * 12 + 1).period(), None);
    assert!(octal("0.77", 2 * 71 + 2 * 12 + 2).period().is_some());
}

#[test]
fn games_that_agree_for_long_are_told_apart() {
    let a = octal("0.161", 600);
    let b = octal("0.36", 600);
    assert_eq!((0..600).find(|&heap| a.get(heap) != b.get(heap)), Some(519));
}

#[test]
fn digits_must_be_octal() {
    assert!(Sequence::octal(&[0, 8]).is_none());
    assert!(Sequence::octal(&[2, 7]).is_none());
}

#[test]
fn a_repeat_that_breaks_later_is_seen_but_not_proved() {
    let sequence = extended(Sequence::new(&[], &[1, 5000], &[]), 4000);
    assert_eq!(sequence.period(), None);
    assert_eq!(Period::seen(sequence.values()), Some(Period { start: 0, length: 2, proved: false }));
    assert_eq!(extended(sequence, u64::MAX).period(), Some(Period { start: 0, length: 5001, proved: true }));
}

#[test]
fn misere_outcomes_have_their_own_period() {
    let sequence = extended(Sequence::outcomes(&[true], &[1, 2, 3]), u64::MAX);
    assert_eq!(listed(&sequence, 6), [1, 0, 1, 1, 1, 0]);
    assert_eq!(sequence.period(), Some(Period { start: 0, length: 4, proved: true }));
}

#[test]
fn each_method_stops_when_interrupted() {
    let budget = Budget::default();
    budget.interrupt();
    assert_eq!(Sequence::octal(&[0, 6]).unwrap().extend(u64::MAX, &budget), Err(Limit::Interrupted));
    assert_eq!(Losses::sieve(&[1], 1 << 20, false, &budget).err(), Some(Limit::Interrupted));
    assert_eq!(slide_nimbers(&[9, 9], &[vec![1, 1]], &budget), Err(Limit::Interrupted));
}

#[test]
fn tables_too_large_for_memory_are_refused() {
    let budget = Budget::default();
    assert_eq!(Losses::sieve(&[1], usize::MAX, false, &budget).err(), Some(Limit::Memory));
    assert_eq!(slide_nimbers(&[1 << 30; 2], &[vec![1, 1]], &budget), Err(Limit::Memory));
    assert_eq!(slide_nimbers(&[1 << 30; 3], &[vec![1, 1, 1]], &budget), Err(Limit::Memory));
}

fn assert_sieved(takes: &[usize], heaps: usize, misere: bool) {
    let losses = Losses::sieve(takes, heaps, misere, &Budget::default()).unwrap();
    let mut won: Vec<bool> = (0..heaps).map(|heap| misere && takes.iter().all(|&take| take > heap)).collect();
    for heap in 0..heaps {
        assert_eq!(losses.is_lost(heap), Some(!won[heap]), "{takes:?} at {heap}");
        if !won[heap] {
            for take in takes.iter().filter(|&take| heap + take < heaps) {
                won[heap + take] = true;
            }
        }
    }
    assert_eq!(losses.count(), won.iter().filter(|&&won| !won).count());
    assert_eq!(losses.is_lost(heaps), None);
}

#[test]
fn random_sieves_match_the_naive_one() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..100 {
        let heaps = rng.random_range(0..12_000);
        let most = 1 << rng.random_range(1..15);
        let count = rng.random_range(0..1024) >> rng.random_range(0..10);
        let takes: Vec<usize> = (0..count).map(|_| rng.random_range(1..most)).collect();
        assert_sieved(&takes, heaps, rng.random());
    }
}

#[test]
fn a_sieve_is_the_same_on_any_number_of_threads() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let takes: Vec<usize> = (0..2500).map(|_| rng.random_range(1..500_000)).collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assert_sieved(&takes, 600_000, false));
    }
}

#[test]
fn random_slides_match_the_naive_mex() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    for round in 0..120 {
        let longest = [600, if round % 20 == 1 { 200 } else { 30 }, 10][round % 3];
        let sides: Vec<usize> = (0..=round % 3).map(|_| rng.random_range(0..longest)).collect();
        let directions: Vec<Vec<usize>> = (0..rng.random_range(0..5))
            .map(|_| sides.iter().map(|_| [0, 0, 1, 1, 2, 3][rng.random_range(0..6)]).collect::<Vec<_>>())
            .filter(|direction| direction.iter().any(|&step| step > 0))
            .collect();
        let nimbers = slide_nimbers(&sides, &directions, &Budget::default()).unwrap();
        assert_eq!(nimbers.len(), sides.iter().product());
        for (index, &nimber) in nimbers.iter().enumerate() {
            let point: Vec<usize> = (0..sides.len())
                .map(|i| index / sides[i + 1..].iter().product::<usize>() % sides[i])
                .collect();
            let option = |direction: &[usize], times: usize| {
                (0..sides.len())
                    .try_fold(0, |at, i| Some(at * sides[i] + point[i].checked_sub(times * direction[i])?))
            };
            let options =
                directions.iter().flat_map(|direction| (1..).map_while(|times| option(direction, times)));
            let expected = mex(options.map(|at| nimbers[at] as u16));
            assert_eq!(nimber, u32::from(expected), "{sides:?} {directions:?} at {point:?}");
        }
    }
}
