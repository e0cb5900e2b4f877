//! Children that behave, and children that do not.

use std::process::Command;
use std::thread;
use std::time::Duration;

use grundy_core::{Budget, Limit};
use grundy_process::{Conversation, Ending, ReceiveError, Replies, memory, run_once};

const LONG: Duration = Duration::from_secs(600);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn start(script: &str, budget: &Budget) -> Conversation {
    Conversation::start(shell(script), Replies::OnOutput, budget).unwrap()
}

fn next_line(child: &mut Conversation) -> Result<String, ReceiveError> {
    Ok(String::from_utf8(child.receive(None, |_| true)?).unwrap())
}

/// Waits for a process to be gone, or to be a zombie that only its new parent can clear away.
#[track_caller]
fn assert_ends(id: &str) {
    for _ in 0..1000 {
        match std::fs::read_to_string(format!("/proc/{}/stat", id.trim())) {
            Ok(stat) if !stat.contains(") Z") => thread::sleep(Duration::from_millis(10)),
            _ => return,
        }
    }
    panic!("process {id} was left behind");
}

#[test]
fn a_request_that_is_longer_than_the_socket_holds_comes_back_whole() {
    let mut child = start("cat", &Budget::default());
    let request = "line\n".repeat(200_000) + "end\n";
    child.send(&request);
    child.send("next\n");
    assert!(child.receive(None, |reply| reply.ends_with(b"end\n")).unwrap() == request.as_bytes());
    assert_eq!(next_line(&mut child).unwrap(), "next\n");
}

#[test]
fn a_reply_can_be_waited_for_again_after_a_deadline() {
    let budget = Budget::default();
    let mut child = start("printf half; read word; echo $word", &budget);
    assert_eq!(budget.within(Duration::from_millis(50), || next_line(&mut child)), Err(Limit::Time.into()));
    child.send("way\n");
    assert_eq!(next_line(&mut child).unwrap(), "halfway\n");
}

#[test]
fn each_failure_is_named() {
    let budget = Budget::default();
    for script in ["while :; do :; done", "sleep 600"] {
        let reply = start(script, &budget).receive(Some(Duration::from_millis(20)), |_| true);
        assert_eq!(reply, Err(ReceiveError::Stuck));
    }

    let mut child = start("yes", &budget);
    child.limit_replies(1000);
    assert_eq!(child.receive(None, |_| false), Err(ReceiveError::TooLong));

    let mut child = start("exit 7", &budget);
    assert_eq!(next_line(&mut child), Err(ReceiveError::Exited));
    assert_eq!(child.exit_status().unwrap().code(), Some(7));
}

#[test]
fn a_grandchild_ends_with_the_child() {
    let mut child = start("sleep 600 & echo $!; wait", &Budget::default());
    let grandchild = next_line(&mut child).unwrap();
    drop(child);
    assert_ends(&grandchild);

    let output = run_once(shell("sleep 600 & echo $!"), b"", LONG, &Budget::default()).unwrap();
    assert_ends(&String::from_utf8(output.stdout).unwrap());
}

#[test]
fn a_run_gives_its_output_or_times_out() {
    let output = run_once(shell("cat; echo oops >&2; exit 3"), b"input", LONG, &Budget::default()).unwrap();
    assert!(matches!(output.ending, Ending::Exited(status) if status.code() == Some(3)));
    assert_eq!(output.stdout, b"input");
    assert_eq!(output.stderr, b"oops\n");

    let output = run_once(shell("sleep 600"), b"", Duration::from_millis(20), &Budget::default()).unwrap();
    assert_eq!(output.ending, Ending::TimedOut);
}

#[test]
fn memory_can_be_read() {
    assert!(memory::resident().unwrap().total > 0);
    assert!(memory::spare().unwrap() > 0);
}
