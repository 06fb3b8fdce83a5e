use super::Choices;
use crate::device::amount::Weights;
use crate::device::Forced;
use crate::plan::launch::limits::Limits;
use crate::plan::{search, Plan};
use crate::schedule::Schedule;
use crate::{samples, snapshots};
use std::collections::BTreeSet;

fn best(device: &str, line: &str, count: usize) -> Vec<Choices> {
    let ((problem, usage), device) = (samples::problem(line), samples::device(device));
    search::best(&problem, usage, &Limits::new(&problem, &device), count).unwrap()
}

#[test]
fn a_described_plan_replays_to_the_same_kernels_under_other_weights() {
    for mut case in snapshots::cases::all() {
        let (batch, searched) =
            (case.problem.batch.count, Schedule::new(&case.problem, case.usage, &case.device));
        let searched = searched.unwrap();
        let description = searched.describe(batch);
        let text = description.lines().find_map(|line| line.strip_prefix("choices: ")).unwrap();
        case.device.hardware.weights = Weights { origin: "nothing", long: &[], brief: &[] };
        let replayed =
            Schedule::replay(&case.problem, case.usage, &case.device, text.parse().unwrap()).unwrap().0;
        assert!(replayed.kernels == searched.kernels && replayed.tables == searched.tables, "{}", case.name);
        assert_eq!(replayed.launches(batch), searched.launches(batch), "{}", case.name);
    }
}

#[test]
fn texts_of_large_plans_parse_to_equal_choices() {
    let lines =
        ["c2c f32 100003 512", "r2c f32 100003 512", "r2c f64 4099x17 512", "c2c f32 2159x256x256 512"];
    for (device, line) in
        ["h100", "portable", "cpu"].into_iter().flat_map(|device| lines.map(|line| (device, line)))
    {
        for choices in best(device, line, 8) {
            assert_eq!(choices.to_string().parse::<Choices>().unwrap(), choices);
        }
    }
}

#[test]
fn the_best_few_differ_in_methods_and_in_sizes() {
    for line in ["c2c f32 4096 512", "c2c f32 1048576 512", "r2c f32 1920x1080 512"] {
        let few = best("h100", line, 8);
        assert_eq!((few.len(), &few[0]), (8, &best("h100", line, 1)[0]));
        let methods: BTreeSet<_> =
            few.iter().map(|choices| format!("{:?}", choices.outline.methods)).collect();
        let resized = few.iter().filter(|choices| choices.outline == few[0].outline).count();
        assert!(methods.len() >= 3 && resized >= 3, "{few:#?}");
    }
}

#[test]
fn a_device_can_force_a_rank_or_a_text() {
    let ((problem, usage), mut device) = (samples::problem("c2c f32 4096 512"), samples::device("h100"));
    let third = best("h100", "c2c f32 4096 512", 32).remove(2).to_string();
    for forced in [Forced::Rank(2), Forced::Choices(third.clone())] {
        device.forced = Some(forced);
        let description = Schedule::new(&problem, usage, &device).unwrap().describe(1);
        assert!(description.ends_with(&format!("choices: {third}\n")), "{description}");
    }
    device.forced = Some(Forced::Rank(32));
    assert_eq!(
        Schedule::new(&problem, usage, &device).unwrap_err().message,
        "the search has no plan of rank 32"
    );
}

#[test]
fn one_easy_sweep_is_estimated_at_about_a_copy() {
    let ((problem, usage), device) = (samples::problem("c2c f32 1024 512"), samples::device("h100"));
    let limits = Limits::new(&problem, &device);
    let plan = Plan::build(&problem, usage, &limits, best("h100", "c2c f32 1024 512", 1).remove(0)).unwrap();
    let copies = search::estimates(&plan, &problem, &limits)[0].time(&limits) / (2.0 * 8192.0 / 128.0);
    assert!((0.9..1.2).contains(&copies), "{copies}");
}

#[test]
fn a_refusal_names_its_cause() {
    let ((problem, usage), device) = (samples::problem("c2c f32 256x37 512"), samples::device("portable"));
    let good = "16x16 & Rader 37 (6x6) / phases 1+1 / group 64 registers 64: lines 4 / group 64 registers 64: lines 16";
    let replay = |text: &str| Schedule::replay(&problem, usage, &device, text.parse()?);
    replay(good).unwrap();
    for (from, to, cause) in [
        (good, "", "expected a number at the end"),
        ("phases", "fazes", "expected `phases` at `fazes 1+1"),
        ("lines 16", "lines 16 quickly", "expected nothing more at `quickly`"),
        ("16x16", "256", "a radix is 2 to 64, not 256"),
        ("16x16", "16x8", "axis 0 needs a DFT of 256 complex points, which `16x8` is not"),
        ("16x16", "real (16x16)", "axis 0 needs a DFT of 256 complex points"),
        ("16x16 & ", "", "there are 1 methods, but the problem has 2 DFTs"),
        ("Rader 37 (6x6)", "Rader 37 (6x5)", "Rader 37 needs 36 points, not 6x5"),
        ("Rader 37 (6x6)", "Rader 49 (8x6)", "Rader's algorithm cannot take 49 points"),
        ("Rader 37 (6x6)", "Bluestein 37 (8x8)", "Bluestein 37 needs 72..=144 points, not 8x8"),
        ("1+1", "1+2", "the passes must share 2 phases"),
        ("1+1", "2", "the launches have 2 passes, but the plan has 1"),
        ("4 / group 64 registers 64:", "4 +", "launch 1: its passes cannot trail each other here"),
        ("lines 4", "lines 64", "64 lines of pass 1 do not fit in local memory"),
        ("lines 4", "lines 0", "a group takes a multiple of 1 lines up to 32768, not 0"),
        ("lines 4", "lines 4 widened", "pass 1 has no such form"),
        ("group 64", "group 48", "a group has a multiple of 32 work-items up to 1024, not 48"),
        ("registers 64", "registers 65", "not 65"),
        ("64 registers 64", "1024 registers 255", "lacks 255 registers for each of 1024 work-items"),
    ] {
        let message = replay(&good.replacen(from, to, 1)).err().unwrap().message;
        assert!(message.contains(cause), "{to}: {message}");
    }
}
