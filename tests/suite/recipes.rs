//! The recipe as a value and as text, and how its settings keep out of each other's way.

use std::collections::HashSet;

use mnist_overlay::{
    Backgrounds, Digits, ErrorKind, Layout, Loader, LoaderBuilder, Recipe, Sample, Shard, Split,
};

use crate::common::files::*;
use crate::common::*;

/// A change to each key, and the columns that it may change. All of them fit `BASE`.
const CHANGES: [(&str, &str); 25] = [
    ("seed = 9", "*"),
    ("shuffle = false", "position"),
    ("epoch_len = 70", ""),
    ("fixed = true", "*"),
    ("per_epoch = ['sigma']", "sigma"),
    ("label_map = [1, 0, 2, 3, 4, 5, 6, 7, 8, 9]", "label"),
    ("label_noise = 0.5", "label"),
    ("size = [20, 24]", "crop_x crop_y"),
    ("channels = 1", ""),
    ("digit_size = 12", ""),
    ("shear = [-10, 10]", "shear"),
    ("rotate = [-10, 10]", "rotate"),
    ("scale = [0.5, 1]", "scale"),
    ("shift = [-2, 2]", "shift_x shift_y"),
    ("threshold = 100", ""),
    (
        "method = { inverse = 1, two-color = 1, color-ink = 1 }",
        "method background background_label crop_x crop_y digit_color background_color palette_entry",
    ),
    ("palette = ['#000000', '#ffffff']", "digit_color background_color"),
    ("aligned = 0.5", "aligned background background_label digit_color background_color"),
    ("aligned = 0.5\nquota = true", "aligned background background_label digit_color background_color"),
    ("contrast = [0.5, 1]", "contrast"),
    ("brightness = [0, 0.2]", "brightness"),
    ("blur = [0, 2]", "blur"),
    ("sigma = [0.2, 0.3]", "sigma"),
    ("noise_probability = 0.5", "sigma"),
    ("impulse = [0, 0.1]", "impulse"),
];

const BASE: &str = "size = 24\nmethod = { inverse = 1, two-color = 1 }\nsigma = [0, 0.1]";
const ALL_STAGES: &str = "shear = [0, 5]\nrotate = [0, 5]\nscale = [1, 2]\nshift = [0, 5]\ncontrast = [1, 2]\n\
                          brightness = [-0.1, 0]\nblur = [1, 2]\nimpulse = [0.1, 0.2]";

/// Later lines override earlier ones.
fn with(texts: &[&str]) -> LoaderBuilder {
    let mut recipe = Recipe::default();
    for (key, value) in texts.iter().flat_map(|text| text.parse::<toml::Table>().unwrap()) {
        recipe.set(&key, value).unwrap();
    }
    clean(60).recipe(recipe)
}

#[test]
fn every_key_changes_the_stream_and_is_in_the_fingerprint() {
    let keys = CHANGES.map(|(change, _)| change.lines().last().unwrap().split(' ').next().unwrap());
    assert_eq!(keys, Recipe::KEYS);
    let mut streams = HashSet::new();
    let mut fingerprints = HashSet::new();
    for change in CHANGES.iter().map(|change| change.0).chain([""]) {
        let batch = with(&[BASE, change]).build::<u8>().unwrap().batch(1, 0).unwrap();
        assert!(streams.insert((batch.to_vec(), batch.labels().to_vec())), "{change}");
        assert!(fingerprints.insert(batch.checkpoint().to_string()), "{change}");
    }
}

#[test]
fn a_setting_that_is_off_is_not_in_the_fingerprint() {
    let checkpoint = |text| with(&[text]).build::<u8>().unwrap().batch(0, 0).unwrap().checkpoint();
    let off = "size = [32, 32]\ndigit_size = 32\nrotate = [-0.0, 0]\nper_epoch = ['blur', 'method']\nepoch_len = 60\n\
               palette = ['010203']\nnoise_probability = 0.5";
    assert_eq!(checkpoint(off), checkpoint(""));
}

#[test]
fn changing_one_setting_changes_no_other_settings_draws() {
    let columns = with(&[BASE, ALL_STAGES, CHANGES[6].0, CHANGES[15].0]).build::<u8>().unwrap().columns();
    assert_eq!(columns.len(), 23);
    for stages in ["", ALL_STAGES] {
        let before = samples(with(&[BASE, stages]), 1);
        for (change, own) in CHANGES.into_iter().filter(|change| change.1 != "*") {
            let after = samples(with(&[BASE, stages, change]), 1);
            for sample in &before {
                let twin = after.iter().find(|other| other.digit == sample.digit).unwrap();
                let others =
                    columns.iter().filter(|column| !own.split(' ').any(|name| name == column.name()));
                others.for_each(|column| {
                    assert_eq!(column.of(twin), column.of(sample), "{} after {change}", column.name())
                });
            }
        }
    }
}

#[test]
fn a_checkpoint_a_shard_and_a_direct_sample_work_with_every_setting() {
    for (change, _) in CHANGES {
        let settings = with(&[BASE, ALL_STAGES, change]).batch_size(7);
        let loader = settings.clone().workers(2).build::<u8>().unwrap();
        let whole = unbatch(loader.epoch(2));
        let checkpoint = loader.batch(2, 2).unwrap().checkpoint().to_string().parse().unwrap();
        assert!(unbatch(loader.resume(&checkpoint).unwrap()) == whole[21..], "{change}");
        assert!(unbatch(loader.sample(2, 33)) == whole[33..34], "{change}");
        let mut parts: Vec<_> =
            (0..3).flat_map(|rank| epoch(settings.clone().shard(Shard::new(rank, 3)), 2)).collect();
        parts.sort_by_key(|(sample, _)| sample.position);
        assert!(parts == whole, "{change}");
    }
}

#[test]
fn the_builder_has_a_method_for_each_key_and_the_text_keeps_them_all() {
    use mnist_overlay::{Draw, Method};
    let built = clean(60)
        .seed(u64::MAX)
        .shuffle(false)
        .epoch_len(70)
        .fixed(false)
        .per_epoch([Draw::Sigma])
        .label_map([1, 0, 2, 3, 4, 5, 6, 7, 8, 9])
        .label_noise(0.5)
        .size([20, 24])
        .channels(1)
        .digit_size(12)
        .shear(-10..=10)
        .rotate([-10.0, 10.0])
        .scale(0.5..=1.0)
        .shift(-2..=2)
        .threshold(100)
        .mixture([(Method::Inverse, 1.0), (Method::White, 0.1)])
        .palette([[0; 3], [255; 3]])
        .aligned(0.5)
        .quota(true)
        .contrast(0.5..=1.0)
        .brightness(0.0..=0.2)
        .blur(0..=2)
        .sigma(0.2..=0.3)
        .noise_probability(0.5)
        .impulse(0.0..=0.1);
    let changes: Vec<_> = CHANGES
        .iter()
        .map(|change| change.0)
        .chain(["fixed = false\nmethod = ['inverse', 'white:0.1']"])
        .collect();
    let [built, parsed] =
        [built, with(&changes).seed(u64::MAX)].map(|it| it.build::<u8>().unwrap().recipe().clone());
    assert_eq!(built, parsed);

    let text = built.to_string();
    assert!(text.lines().map(|line| line.split(' ').next().unwrap()).eq(Recipe::KEYS.iter().copied()));
    assert!(
        text.contains("sigma = [0.2, 0.3]\n") && text.contains("method = { inverse = 1.0, white = 0.1 }\n"),
        "{text}"
    );
    assert_eq!(text.parse::<Recipe>().unwrap(), built);
    assert_eq!(serde_json::from_str::<Recipe>(&serde_json::to_string(&built).unwrap()).unwrap(), built);
    assert!(!Recipe::default().to_string().contains("shuffle"));
}

#[test]
fn a_bad_recipe_names_its_key_and_says_what_to_write() {
    for (text, advice) in [
        ("rotation = 3", "did you mean rotate?"),
        ("digit-size = 3", "did you mean digit_size?"),
        ("batch_size = 3", "write one of seed, shuffle"),
        ("sigma = '0.1'", "sigma: write a number such as 0.1"),
        ("sigma = [0, 0.1, 0.2]", "sigma: write a number"),
        ("size = -3", "size: write a whole number"),
        ("count = 3", "did you mean epoch_len?"),
        ("noise = 0.1", "did you mean sigma?"),
        ("threshold = 0.5", "threshold: write a whole number from 0 to 255"),
        ("per_epoch = 'blur'", "per_epoch: write a list"),
        ("method = { inverse = 'a' }", "method: write a method's name, or a table"),
        ("method = 'inverse:a'", "such as inverse:2"),
        ("method = 'invert'", "did you mean inverse?"),
        ("palette = ['red']", "six hex digits"),
        ("per_epoch = ['noise']", "write one of method, background"),
        ("size = 7", "sides from 8 to 512"),
        ("size = [32, 513]", "size is 32x513"),
        ("channels = 4", "1 for grey"),
        ("digit_size = 33", "from 1 to 32, or a larger size"),
        ("digit_size = 0", "from 1 to 32"),
        ("size = [16, 64]\ndigit_size = 20", "digit_size up to 16"),
        ("shear = 61", "from -60 to 60"),
        ("rotate = [10, -10]", "lower one first"),
        ("rotate = inf", "from -360 to 360"),
        ("scale = 0", "from 0.1 to 10"),
        ("shift = 0.5", "whole pixels"),
        ("contrast = -1", "from 0 to 4"),
        ("brightness = 30", "fraction of full scale from -1 to 1"),
        ("blur = 9", "from 0 to 8"),
        ("impulse = nan", "from 0 to 1"),
        ("aligned = nan", "aligned is NaN"),
        ("label_noise = 25", "from 0 to 1"),
        ("label_map = [0, 1]", "10 classes; list one for each"),
        ("label_map = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\nlabel_noise = 0.1", "at least two classes"),
        ("quota = true", "set aligned"),
        ("fixed = true\nper_epoch = ['blur']", "turn one of them off"),
        ("aligned = 0.5\nper_epoch = ['background']", "can't share one"),
    ] {
        let result = text.parse().and_then(|recipe| clean(60).recipe(recipe).build::<u8>());
        assert_eq!(result.as_ref().unwrap_err().kind(), ErrorKind::Settings, "{text}");
        assert_refused(result, &[advice]);
    }
}

#[test]
fn a_value_of_the_wrong_shape_gets_advice_under_every_key() {
    for key in Recipe::KEYS {
        let error = Recipe::default().set(key, serde_json::json!([{}])).unwrap_err();
        assert!(error.to_string().starts_with(&format!("{key}: write ")), "{error}");
    }
}

#[test]
fn a_mixture_in_any_order_equals_its_own_text() {
    let recipe: Recipe = "method = ['white:2', 'inverse']".parse().unwrap();
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe);
    assert_ne!("method = ['white', 'inverse:2']".parse::<Recipe>().unwrap(), recipe);
}

#[test]
fn a_recipe_opens_by_a_presets_name_or_from_a_file_as_editors_save_it() {
    let root = folder(&[
        ("windows.toml", b"\xef\xbb\xbfsize = 28\r\n"),
        ("utf16.toml", b"\xff\xfes\0"),
        ("big", &vec![b'#'; 2 << 20]),
    ]);
    assert_eq!(Recipe::open(root.path().join("windows.toml")).unwrap().size(), [28, 28]);
    assert_eq!(Recipe::open("translated-mnist").unwrap().size(), [60, 60]);
    assert_refused(Recipe::open("coloured-mnist"), &["did you mean colored-mnist?"]);
    assert_refused(Recipe::open(root.path().join("utf16.toml")), &["utf16.toml", "UTF-8"]);
    assert_refused(Recipe::open(root.path().join("big")), &["1 MiB"]);
    assert_eq!(Recipe::open("absent.toml").unwrap_err().kind(), ErrorKind::NotFound);
}

fn preset(name: &str) -> LoaderBuilder {
    let sources = Loader::builder(Digits::demo(Split::Train)).backgrounds(Backgrounds::demo(Split::Train));
    sources.recipe(Recipe::preset(name).unwrap())
}

#[test]
fn a_test_preset_is_its_training_preset_but_for_the_alignment() {
    for name in ["biased-mnist", "colored-mnist"] {
        let mut recipe = Recipe::preset(name).unwrap();
        recipe.set("aligned", serde_json::json!(0.1)).unwrap();
        assert_eq!(recipe, Recipe::preset(&format!("{name}-test")).unwrap());
    }
}

#[test]
fn colored_mnist_has_its_noisy_labels_and_its_colours() {
    let loader = preset("colored-mnist").layout(Layout::Nhwc).build::<u8>().unwrap();
    let drawn = unbatch(loader.epoch(0));
    let count = |is: fn(&Sample) -> bool| drawn.iter().filter(|(sample, _)| is(sample)).count();
    assert_eq!(loader.class_count(), 2);
    assert_frequency(count(|it| it.label != u32::from(it.source_label < 5)), 6000, 0.25);
    assert_frequency(count(|it| it.palette_entry == Some(it.label)), 6000, 0.9);
    for (sample, image) in &drawn {
        let has_ink = |channel: u32| image[channel as usize..].iter().step_by(3).any(|&value| value > 0);
        assert!((0..3).all(|channel| has_ink(channel) == (sample.palette_entry == Some(channel))));
    }
}

#[test]
fn translated_mnist_keeps_each_digit_whole() {
    let ink = |bytes: &[u8]| bytes.iter().map(|&value| u32::from(value)).sum::<u32>();
    let digits = digits(200);
    for (sample, image) in epoch(preset("translated-mnist").digits(digits.clone()), 0) {
        assert_eq!((image.len(), ink(&image)), (3600, ink(&digits.image(sample.digit).unwrap().planes)));
    }
}
