//! The real command.

use std::fs;
use std::process::Stdio;

use mnist_overlay::{Backgrounds, Digits, Layout, Loader, Method, Noise, Recipe, Split};

use crate::common::command::*;
use crate::common::files::*;
use crate::forms::idx_pair;
use crate::sheet::read_png;

#[test]
fn export_gives_what_the_library_does_with_the_same_settings() {
    let root = folder(&[]);
    let options = "--method inverse:3 two-color --sigma 0.1..0.2 --noise-probability 0.5 --aligned 0.9 --seed 7 \
                   --epoch 4 --count 50 --shuffle --workers 1 --batch-size 8 --dtype f32 --layout nchw";
    succeeds(&mut command(&root, &format!("export --demo --split test --sets 2 --out a {options}")));
    let demo = Loader::builder(Digits::demo(Split::Test)).backgrounds(Backgrounds::demo(Split::Test));
    let settings =
        demo.clone().mixture([(Method::Inverse, 3.0), (Method::TwoColor, 1.0)]).aligned(0.9).seed(7);
    let loader =
        settings.noise(Noise::gaussian_range(0.1, 0.2).probability(0.5)).epoch_len(50).build::<f32>();
    loader.unwrap().export(root.path().join("b"), 4..6, |_| ()).unwrap();
    assert!(snapshot(root.path().join("a")) == snapshot(root.path().join("b")));

    succeeds(&mut command(&root, "export --demo --split test --out c"));
    demo.shuffle(false)
        .layout(Layout::Nhwc)
        .build::<u8>()
        .unwrap()
        .export(root.path().join("d"), 0..1, |_| ())
        .unwrap();
    assert!(snapshot(root.path().join("c")) == snapshot(root.path().join("d")));
}

#[test]
fn an_exported_plain_set_opens_again_as_digits() {
    let root = folder(&[]);
    succeeds(&mut command(&root, "export --demo --split test --method plain --out a"));
    succeeds(&mut command(
        &root,
        "export --digits a/000/data.npy --labels a/000/labels.npy --method plain --out b",
    ));
    assert!(snapshot(root.path().join("a/000")) == snapshot(root.path().join("b/000")));
}

#[test]
fn the_demo_sets_stand_in_only_for_what_is_not_given() {
    let root = folder(&[("flat.npy", &npy("|u1", "1, 32, 32, 3", &[100; 3072]))]);
    succeeds(&mut command(&root, "export --demo --backgrounds flat.npy --split test --out a"));
    let settings = Loader::builder(Digits::demo(Split::Test)).shuffle(false).layout(Layout::Nhwc);
    let loader = settings.backgrounds(Backgrounds::from_files([root.path().join("flat.npy")]).unwrap());
    loader.build::<u8>().unwrap().export(root.path().join("b"), 0..1, |_| ()).unwrap();
    assert!(snapshot(root.path().join("a")) == snapshot(root.path().join("b")));
}

#[test]
fn a_killed_export_is_finished_by_the_same_command() {
    let root = folder(&[]);
    let export = |out: &str, sets| {
        command(
            &root,
            &format!("export --demo --split test --count 300 --sigma 0.1 --sets {sets} --out {out}"),
        )
    };
    let mut running = export("killed", 100_000).spawn().unwrap();
    while !root.path().join("killed/002").exists() {
        assert!(running.try_wait().unwrap().is_none());
    }
    let second = export("killed", 100_000).output().unwrap();
    running.kill().and_then(|()| running.wait()).unwrap();
    assert!(
        second.status.code() == Some(1) && String::from_utf8_lossy(&second.stderr).contains("another export")
    );

    let sets = fs::read_dir(root.path().join("killed")).unwrap().count();
    assert!(!succeeds(&mut export("killed", sets)).contains(" 0 already there"));
    succeeds(&mut export("straight", sets));
    assert!(snapshot(root.path().join("killed")) == snapshot(root.path().join("straight")));
}

#[test]
fn preview_has_a_row_for_each_method_over_the_same_digits() {
    let root = folder(&[]);
    let preview = |options: &str| {
        succeeds(&mut command(&root, &format!("preview --demo --shuffle --out p.png {options}")));
        read_png(root.path().join("p.png"))
    };
    let rows = ["plain", "inverse"].map(|method| preview(&format!("--method {method} --count 16")).1);
    let (width, both) = preview("--method plain --method inverse:2");
    let labelled: Vec<_> = both.chunks(both.len() / 2).map(|group| group.split_at(24 * 1024 * 3)).collect();
    assert!(width == 1024 && labelled.iter().map(|group| group.1).eq(&rows));
    assert!(labelled[0].0 != labelled[1].0 && labelled[0].0.contains(&255));
    assert_eq!(preview("--scale 1").1.len(), 64 * 3072);
    assert!(preview("--scale 3") == preview("--zoom 3"));
    assert!(
        preview("--scale 0.5") == preview("--scale 0.5 --zoom 2") && preview("--scale 0.5") != preview("")
    );
    let mixes = |name| succeeds(&mut command(&root, &format!("{name} --help"))).contains("mixed");
    assert!(mixes("export") && !mixes("preview"));
}

#[test]
fn inspect_lists_what_opens_and_says_what_does_not() {
    let [images, labels] = idx_pair(12);
    let root =
        folder(&[("mnist/t10k-images-idx3-ubyte", &images), ("mnist/t10k-labels-idx1-ubyte", &labels)]);
    let table = succeeds(&mut command(&root, "inspect ."));
    assert!(
        table
            .lines()
            .nth(1)
            .unwrap()
            .split_whitespace()
            .eq(["mnist", "test", "digits", "IDX", "12", "10", "yes"])
    );
    put(&root, "test_batch.bin", "<html>");
    fails(&mut command(&root, "inspect ."), 1, "test_batch.bin: this is an HTML");
}

#[test]
fn bench_reports_its_settings_as_json() {
    let report = succeeds(&mut command(folder(&[]).path(), "bench --demo --workers 1 --seconds 0.01 --json"));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["instruction_set"], mnist_overlay::InstructionSet::available()[0].to_string());
    assert!(
        report["workers"] == 1
            && report["samples"].as_u64() >= Some(256)
            && report["samples_per_second"].is_u64()
    );
}

#[test]
fn mistakes_get_advice_and_a_conventional_exit_code() {
    let root = folder(&[("file", &idx_pair(3)[0])]);
    for (arguments, code, advice) in [
        ("export --demo --out x", 2, "--split train or --split test"),
        ("export --demo --split test --sets 0 --out x", 2, "--sets"),
        ("export --demo --split test --epoch 18446744073709551615 --out x", 2, "--epoch plus --sets"),
        ("export --demo --split test --out file", 1, "file"),
        ("preview --demo --sigma 25 --out x", 2, "25/255"),
        ("preview --demo --sigma -1 --out x", 2, "from 0 to 1"),
        ("preview --demo --sigma 0,1 --out x", 2, "sigma: write a number such as 0.1"),
        ("recipe --rotate -30..=30", 2, "--rotate X|LOW..HIGH"),
        ("recipe --size 28,28", 2, "--size N|HEIGHTxWIDTH"),
        ("recipe --label-map 0,1", 2, "--label-map LABEL LABEL ..."),
        ("preview --demo --method invert --out x", 2, "random-color"),
        ("preview --demo --method plain:0 --out x", 2, "weight"),
        ("preview --demo --count 99999999 --out x", 2, "8192 pixels"),
        ("preview --demo --out x.jpg", 2, "end its name in .png"),
        ("preview --demo --out absent/x", 1, "absent"),
        ("preview --out x", 1, "run `mnist-overlay fetch mnist`, or pass --digits PATH or --demo"),
        ("bench --digits file", 2, "name their labels too"),
        ("bench --digits absent", 1, "absent"),
        ("fetch imagenet", 2, "cifar-100"),
    ] {
        fails(&mut command(&root, arguments), code, advice);
    }
    assert_eq!(snapshot(&root).len(), 1);
}

#[test]
fn help_has_an_example_for_each_command() {
    for name in ["export", "preview", "recipe", "inspect", "bench", "fetch"] {
        let help = succeeds(&mut command(folder(&[]).path(), &format!("{name} --help")));
        assert!(help.contains(&format!("Example:\n  mnist-overlay {name} ")), "{help}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let root = folder(&[("labels", &idx_pair(3)[1])]);
    for arguments in
        ["inspect labels", "bench --demo --seconds 0.01", "export --demo --split test --out x", "--help"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        succeeds(command(&root, arguments).stdout(Stdio::from(writer)));
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::process::Command;

    use super::*;

    fn limited(root: &tempfile::TempDir, limits: &str, arguments: &str) -> Command {
        let mut shell = isolated("bash", root);
        shell.args(["-c", &format!("{limits}; exec \"$0\" {arguments}"), PROGRAM]);
        shell
    }

    #[test]
    fn paths_need_not_be_utf8() {
        let (root, [images, labels]) = (folder(&[]), idx_pair(12));
        let odd = root.path().join(OsStr::from_bytes(b"my donn\xc3\xa9es \xff"));
        put(&odd, "t10k-images-idx3-ubyte", images);
        put(&odd, "t10k-labels-idx1-ubyte", labels);
        let mut export = command(&root, "export --split test --method plain --digits");
        succeeds(export.arg(&odd).arg("--out").arg(odd.join("my sets")));
        assert!(succeeds(command(&root, "inspect").arg(odd.join("my sets/000/data.npy"))).contains("digits"));
    }

    #[test]
    fn a_write_that_fails_leaves_no_part_of_a_set() {
        let (root, export) = (folder(&[]), "export --demo --split test --out x --sets");
        succeeds(&mut command(&root, &format!("{export} 1")));
        let before = snapshot(&root);
        fails(
            &mut limited(&root, "trap '' XFSZ; ulimit -f 1000", &format!("{export} 2")),
            1,
            "can't write set 001",
        );
        assert!(snapshot(&root) == before);
        assert!(succeeds(&mut command(&root, &format!("{export} 2"))).contains("1 written, 1 already there"));
    }

    #[test]
    fn a_preview_that_fails_leaves_the_earlier_one() {
        let root = folder(&[]);
        succeeds(&mut command(&root, "preview --demo --out p.png"));
        let before = snapshot(&root);
        fails(
            &mut limited(&root, "trap '' XFSZ; ulimit -f 4", "preview --demo --seed 1 --out p.png"),
            1,
            "p.png",
        );
        assert!(snapshot(&root) == before);
    }

    #[test]
    fn files_past_the_limits_are_refused_under_a_cap_on_memory_and_time() {
        let zeros = gzip(&vec![0; 1 << 20]).repeat(5000);
        let mut entry = tar::Header::new_gnu();
        entry.set_path("test_batch").unwrap();
        entry.set_size(5000 << 20);
        entry.set_cksum();
        for (name, start, reason) in [
            ("terabytes.gz", &idx(8, &[u32::MAX, 28, 28], &[])[..], "limit of 4 GiB"),
            ("understated.gz", &idx(8, &[1, 28, 28], &[]), "unpacks to more than"),
            ("test_batch.bin.gz", &[1], "unpacks to more than"),
            ("cifar-10-python.tar.gz", entry.as_bytes(), "limit of 4 GiB"),
            ("cifar-10-binary.tar.gz", &[], "far past the archive's end"),
        ] {
            let root = folder(&[(name, &[&gzip(start)[..], &zeros].concat())]);
            fails(&mut limited(&root, "ulimit -v 400000 -t 5", &format!("inspect {name}")), 1, reason);
        }
    }

    #[test]
    fn a_batch_too_large_to_allocate_is_refused() {
        for batch_size in [65_536, 1_000_000] {
            let bench = format!("bench --demo --count 1000000 --batch-size {batch_size}");
            fails(
                &mut limited(&folder(&[]), "ulimit -v 1500000", &bench),
                2,
                "smaller batch_size or prefetch",
            );
        }
    }
}

#[test]
fn options_override_a_recipe_and_print_as_a_complete_one() {
    let root = folder(&[]);
    let printed = |options: &str| succeeds(&mut command(&root, &format!("recipe {options}")));
    let options = "--recipe biased-mnist --aligned 0.997 --fixed false --quota=false --threshold none --size 20x30 \
                   --rotate -30..-1.5 --shift -2 --per-epoch blur rotate --palette 000000 #1e1000 --count 7 \
                   --label-map 1 0 --method color-ink:2 --method white --seed 18446744073709551615";
    let expected = "aligned = 0.997 \n size = [20, 30] \n rotate = [-30, -1.5] \n shift = -2 \n epoch_len = 7 \n \
                    per_epoch = ['blur', 'rotate'] \n palette = [[0, 0, 0], [30, 16, 0]] \n label_map = [1, 0] \n \
                    method = { color-ink = 2, white = 1 } \n seed = 18446744073709551615";
    assert_eq!(printed(options), expected.parse::<Recipe>().unwrap().to_string());
    put(&root, "mine.toml", printed(options));
    assert_eq!(
        printed("--recipe mine.toml --per-epoch none"),
        printed(options).replace(r#"["blur", "rotate"]"#, "[]")
    );
    let nones = [
        "aligned",
        "size",
        "rotate",
        "shift",
        "count",
        "per-epoch",
        "palette",
        "label-map",
        "method",
        "seed",
    ]
    .map(|key| format!("--{key} none"));
    assert_eq!(printed(&format!("--recipe mine.toml {}", nones.join(" "))), Recipe::default().to_string());

    let listing = printed("");
    assert!(Recipe::presets().all(|(name, about)| listing.contains(name) && listing.contains(about)));
    assert_eq!(listing.parse::<Recipe>().unwrap(), Recipe::default());
    fails(&mut command(&root, "recipe --aligned nan"), 2, "aligned");
    fails(&mut command(&root, "recipe --recipe mnist_m"), 2, "did you mean mnist-m?");
}

#[test]
fn a_librarys_export_is_made_again_from_its_recipe_with_subsets_masks_and_normalisation() {
    let root = folder(&[]);
    let digits = Digits::demo(Split::Test).subset(100..300).unwrap().with_classes([1, 4]).unwrap();
    let backgrounds = Backgrounds::demo(Split::Test).subset(0..50).unwrap().with_classes([7]).unwrap();
    let settings =
        Loader::builder(digits).backgrounds(backgrounds).recipe(Recipe::preset("meta-set").unwrap());
    let loader = settings.masks(true).normalize([0.4, 0.5, 0.6], [0.25]).build::<f32>().unwrap();
    loader.export(root.path().join("a"), 0..3, |_| ()).unwrap();
    let options = "--digits-range 100..300 --digits-classes 1 4 --backgrounds-range 0..50 --backgrounds-classes 7 \
                   --masks --mean 0.4 0.5 0.6 --std 0.25 --layout nchw";
    succeeds(&mut command(
        &root,
        &format!("export --demo --split test --recipe a/recipe.toml --sets 3 --out b {options}"),
    ));
    assert!(snapshot(root.path().join("a")) == snapshot(root.path().join("b")));
}
