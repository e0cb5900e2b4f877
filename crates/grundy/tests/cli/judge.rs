//! `judge`: the founding problems, and formats that real problems need.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::Scratch;

fn judge(game: &str, input: &str) -> String {
    Scratch::new().feed(&["judge", game], input).ok()
}

#[test]
fn the_founding_samples_are_exact() {
    let boards = "3\n3\n1 1 2\n2\n3 4\n3\n2 3 5\n";
    assert_eq!(judge("alice-and-bob", boards), "Case #1: Alice\nCase #2: Bob\nCase #3: Bob\n");
    assert_eq!(judge("amateur-chess", "4\nA1 B2 D4 C3\n3\nA8 D6 H7\n"), "Cuber QQ\n");
    assert_eq!(judge("amateur-chess", "4\nA1 B2 C3 D5\n4\nA8 C7 E6 G5\n"), "Quber CC\n");
}

/// The contest's other solution, with no closed form: search over the ones, and the steps in the rest.
fn wins(ones: usize, steps: usize, known: &mut [Vec<Option<bool>>]) -> bool {
    if steps == 1 {
        return wins(ones + 1, 0, known);
    }
    if let Some(answer) = known[ones][steps] {
        return answer;
    }
    let moves = [
        (steps > 0).then(|| (ones, steps - 1)),
        (ones > 0).then(|| (ones - 1, steps)),
        (ones > 0 && steps > 0).then(|| (ones - 1, steps + 1)),
        (ones > 1).then(|| (ones - 2, if steps == 0 { 2 } else { steps + 3 })),
    ];
    let answer = moves.into_iter().flatten().any(|(ones, steps)| !wins(ones, steps, known));
    known[ones][steps] = Some(answer);
    answer
}

#[test]
fn alice_and_bob_is_exact_at_full_limits() {
    let mut known = vec![vec![None; 51_000]; 52];
    // Filled from below, so that the recursion stays shallow.
    for (ones, steps) in (0..=50).cartesian_product(0..50_100) {
        wins(ones, steps, &mut known);
    }
    let random = &mut ChaCha8Rng::seed_from_u64(1500);
    let mut input = String::from("4000\n");
    let mut expected = String::new();
    for case in 1..=4000 {
        let length = if case % 2 == 0 { 50 } else { random.random_range(1..=50) };
        let others = [0, 1, 2, 25, 50][case % 5];
        let highest = [2, 3, 1000][case % 3];
        let mut heaps = (0..length)
            .map(|at| if at < others { random.random_range(1..=highest) } else { 1 })
            .collect_vec();
        heaps.shuffle(random);
        let ones = heaps.iter().filter(|&&heap| heap == 1).count();
        let steps =
            heaps.iter().filter(|&&heap| heap > 1).map(|heap| heap + 1).sum::<usize>().saturating_sub(1);
        input += &format!("{length}\n{}\n", heaps.iter().format(" "));
        expected +=
            &format!("Case #{case}: {}\n", if wins(ones, steps, &mut known) { "Alice" } else { "Bob" });
    }
    assert!(judge("alice-and-bob", &input) == expected);
}

#[test]
fn amateur_chess_is_exact_at_full_limits() {
    let mut squares =
        ('A'..='H').cartesian_product(1..=8).map(|(column, row)| format!("{column}{row}")).collect_vec();
    let random = &mut ChaCha8Rng::seed_from_u64(2020);
    for (white, black, winner) in
        [(16, 16, "Quber CC\n"), (16, 15, "Cuber QQ\n"), (15, 16, "Quber CC\n"), (16, 1, "Cuber QQ\n")]
    {
        squares.shuffle(random);
        let input = format!(
            "{white}\n{}\n{black}\n{}\n",
            squares[..white].join(" "),
            squares[64 - black..].join(" ")
        );
        assert_eq!(judge("amateur-chess", &input), winner, "{input}");
    }
}

fn judge_file(source: &str, input: &str) -> crate::support::Run {
    Scratch::with_game(source).feed(&["judge", "game.py"], input)
}

const TAKE: &str =
    "def moves(takes: frozenset[int], n):\n    return [(takes, n - k) for k in takes if k <= n]\n";
const NIM: &str = "
def moves(heaps: list[int]):
    for i, heap in enumerate(heaps):
        for left in range(heap):
            yield heaps[:i] + [left] + heaps[i + 1 :]
";

#[test]
fn a_header_is_shared_by_all_cases() {
    let source =
        format!("CASES = 'counted'\nHEADER = 'len(takes) takes'\nOUTPUT = '{{n}}: {{winner}}'\n{TAKE}");
    assert_eq!(judge_file(&source, "3 1 3 4\n3\n2 6 7\n").ok(), "2: Second\n6: First\n7: Second\n");
}

#[test]
fn a_winning_move_is_printed_where_there_is_one() {
    let source =
        format!("CASES = 'until zeros'\nPLAYERS = 'win', 'lose'\nOUTPUT = '{{winner}}\\n{{move}}'\n{NIM}");
    assert_eq!(judge_file(&source, "3 3 6 9\n2 4 4\n0\n").ok(), "win\n3 6 5\nlose\n");
}

#[test]
fn a_score_is_printed() {
    let source = "
from grundy import Score
SCORING = True
OUTPUT = '{winner} {score} {{}}'
def moves(row: tuple[int, ...]):
    return [Score(row[0], row[1:]), Score(row[-1], row[:-1])] if row else []
";
    assert_eq!(judge_file(source, "3\n1 5 2\n").ok(), "Second -2 {}\n");
}

const READ_AND_WRITE: &str = "
def read():
    while (line := input()) != 'END':
        yield [len(heap) for heap in line.split(',')]

def write(case, heaps, moves):
    takes = [(i + 1, a - b) for move in moves for i, (a, b) in enumerate(zip(heaps, move)) if a != b]
    return f'{case}. ' + ('; '.join(f'take {k} from heap {i}' for i, k in takes) or 'resign')
";

#[test]
fn read_and_write_say_what_templates_cannot() {
    let source = format!("{NIM}{READ_AND_WRITE}");
    assert_eq!(
        judge_file(&source, "\u{feff}o,ooo\r\noo,oo\r\nEND\r\n").ok(),
        "1. take 2 from heap 2\n2. resign\n"
    );
    judge_file(&source, "o\nEND\n\no\n").fails(2, "line 4: extra data");
    judge_file(&source, "o\n").fails(2, "game.py:8");
    let by_words = "def read():\n    words = iter(open(0).read().split())\n    while True:\n        yield [int(next(words))]\n";
    judge_file(&format!("{NIM}{by_words}"), "1 2").fails(2, "the input ends before `read` is done");
    judge_file(&source.replace("write(case", "write(cases"), "END\n").fails(2, "did you mean `case`?");
}
