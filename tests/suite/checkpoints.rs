use mnist_overlay::{Checkpoint, Digits, ErrorKind, Layout, Loader, LoaderBuilder, Method, Noise};

use crate::common::*;

fn after_first(settings: LoaderBuilder) -> Checkpoint {
    settings.batch_size(10).build::<u8>().unwrap().batch(4, 0).unwrap().checkpoint()
}

#[test]
fn resuming_at_every_step_and_then_again_loses_nothing() {
    for (drop_last, len) in [(false, 45), (true, 40)] {
        let loader = varied(45).batch_size(10).workers(2).drop_last(drop_last).build::<u8>().unwrap();
        let whole = unbatch(loader.epoch(7));
        for (step, batch) in loader.epoch(7).enumerate() {
            let checkpoint: Checkpoint = batch.checkpoint().to_string().parse().unwrap();
            assert_eq!(checkpoint.epoch(), 7);
            assert!(unbatch(loader.resume(&checkpoint).unwrap()) == whole[len.min(10 * (step + 1))..]);
            if let Some(next) = loader.resume(&checkpoint).unwrap().next() {
                assert!(
                    unbatch(loader.resume(&next.checkpoint()).unwrap()) == whole[len.min(10 * (step + 2))..]
                );
            }
        }
    }
}

#[test]
fn delivery_settings_do_not_matter() {
    let other =
        varied(30).batch_size(7).workers(1).layout(Layout::Nhwc).normalize([0.5; 3], [0.5; 3]).masks(true);
    assert_eq!(other.build::<f32>().unwrap().resume(&after_first(varied(30))).unwrap().len(), 3);
}

#[test]
fn a_loader_that_would_draw_other_pictures_refuses_with_the_reason() {
    let base = || clean(30).mixture([(Method::Inverse, 1.0), (Method::TwoColor, 1.0)]);
    let with_digits = |digits| Loader::builder(digits).backgrounds(backgrounds(30));
    let mut last_pixel_differs = digit_pixels(30);
    last_pixel_differs[30 * 784 - 1] ^= 1;
    for (settings, reason) in [
        (base().seed(1), "seed was \"0\", and is now \"1\""),
        (base().method(Method::Inverse), "methods"),
        (base().palette([[0; 3], [1; 3]]), "palette"),
        (base().noise(Noise::gaussian(0.1)), "noise was none"),
        (base().shuffle(false), "shuffle"),
        (base().epoch_len(31), "epoch_len"),
        (base().aligned(0.5), "alignment"),
        (base().digit_transform("flip", |_, _| ()), "digit_transform"),
        (base().picture_transform("blur", |_, _| ()), "picture_transform"),
        (base().backgrounds(backgrounds(31)), "backgrounds"),
        (base().backgrounds(backgrounds(30).subset((0..30).rev()).unwrap()), "backgrounds"),
        (with_digits(Digits::from_bytes(last_pixel_differs, 28, labels(30)).unwrap()), "digits"),
        (with_digits(Digits::from_bytes(digit_pixels(30), 28, vec![9; 30]).unwrap()), "digits"),
    ] {
        assert_refused(settings.build::<u8>().unwrap().resume(&after_first(base())), &[reason]);
    }
}

#[test]
fn a_checkpoint_is_one_short_line_and_goes_through_serde() {
    let checkpoint = after_first(varied(30).seed(u64::MAX).digit_transform("a \"name\"\nwith é", |_, _| ()));
    let text = checkpoint.to_string();
    assert!(text.len() < 800 && !text.contains('\n'));
    assert_eq!(format!("\u{feff} {text}\r\n").parse::<Checkpoint>().unwrap(), checkpoint);
    let pickled = serde_pickle::to_vec(&checkpoint, Default::default()).unwrap();
    assert_eq!(serde_pickle::from_slice::<Checkpoint>(&pickled, Default::default()).unwrap(), checkpoint);
    assert!(serde_json::from_str::<Checkpoint>(&text.replace("\"epoch\":4", "\"epoch\":5")).is_err());
}

#[test]
fn any_damage_is_an_error() {
    let text = after_first(varied(30)).to_string();
    for at in 0..text.len() {
        let mut flipped = text.clone().into_bytes();
        flipped[at] ^= 1;
        for damaged in [&text[..at], str::from_utf8(&flipped).unwrap()] {
            assert_eq!(damaged.parse::<Checkpoint>().unwrap_err().kind(), ErrorKind::Checkpoint, "{damaged}");
        }
    }
    assert_refused("{\"format\":2}".parse::<Checkpoint>(), &["format 2", "newer release"]);
}

#[test]
fn a_loader_gives_the_checkpoint_at_any_position() {
    let loader = varied(45).batch_size(10).drop_last(true).build::<u8>().unwrap();
    assert!(unbatch(loader.resume(&loader.checkpoint(7, 0).unwrap()).unwrap()) == unbatch(loader.epoch(7)));
    for batch in loader.epoch(7) {
        assert_eq!(loader.checkpoint(7, batch.next_position()).unwrap(), batch.checkpoint());
    }
    assert_refused(loader.checkpoint(7, 46), &["no position 46", "0 to 45"]);
}
