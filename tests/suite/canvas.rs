//! Canvases other than 32×32, through the batch, transforms, exports and sheets.

use std::collections::HashSet;
use std::fs;
use std::sync::{Arc, Barrier, Mutex};

use mnist_overlay::{
    Backgrounds, Batch, ContactSheet, Digits, Dtype, InstructionSet, Layout, Loader, LoaderBuilder, Method,
    Recipe, Split,
};

use crate::common::files::*;
use crate::common::*;

#[test]
fn every_type_and_layout_shows_the_same_picture_on_any_canvas() {
    let (mean, std) = ([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]);
    for (size @ [height, width], channels) in
        [([32, 32], 3), ([8, 8], 1), ([9, 13], 3), ([28, 28], 1), ([67, 45], 3)]
    {
        let (plane, settings) = (height * width, varied(20).size(size).channels(channels));
        let bytes = settings.clone().build::<u8>().unwrap().batch(0, 0).unwrap().to_vec();
        for (set, layout) in
            InstructionSet::available().into_iter().flat_map(|set| [(set, Layout::Nchw), (set, Layout::Nhwc)])
        {
            let settings = settings.clone().instruction_set(set).layout(layout);
            let normalized = settings.clone().normalize(&mean[..channels], &std[..channels]);
            let [floats, normalized]: [Batch; 2] =
                [settings.clone(), normalized].map(|it| it.build().unwrap().batch(0, 0).unwrap());
            let (found, is_planar) =
                (settings.build::<u8>().unwrap().batch(0, 0).unwrap(), layout == Layout::Nchw);
            assert_eq!(
                floats.shape(),
                if is_planar { [20, channels, height, width] } else { [20, height, width, channels] }
            );
            for (at, &byte) in bytes.iter().enumerate() {
                let (sample, channel, pixel) = (at / plane / channels, at / plane % channels, at % plane);
                let at = if is_planar { at } else { (sample * plane + pixel) * channels + channel };
                let unit = f32::from(byte) / 255.0;
                let expected = (byte, unit, (unit - mean[channel]) * (1.0 / std[channel]));
                assert_eq!(
                    (found.images()[at], floats.images()[at], normalized.images()[at]),
                    expected,
                    "{set}"
                );
            }
        }
    }
}

#[test]
fn whole_pixel_shifts_and_quarter_turns_are_exact() {
    let settings = clean(5).method(Method::Plain).channels(1).size(31).digit_size(21);
    let upright = epoch(settings.clone(), 0);
    type From = fn(usize, usize) -> (usize, usize);
    let moves: [(_, From); 4] = [
        (settings.clone().rotate(90), |y, x| (x, 30 - y)),
        (settings.clone().rotate(-180), |y, x| (30 - y, 30 - x)),
        (settings.clone().rotate(360).shift(3), |y, x| ((y + 28) % 31, (x + 28) % 31)),
        (settings.shift(-5), |y, x| ((y + 5) % 31, (x + 5) % 31)),
    ];
    for (moved, from) in moves {
        for ((_, found), (_, original)) in epoch(moved, 0).iter().zip(&upright) {
            assert!(
                (0..31 * 31).map(|at| from(at / 31, at % 31)).map(|(y, x)| &original[y * 31 + x]).eq(found)
            );
        }
    }
}

#[test]
fn edits_see_the_canvas_the_label_and_the_mask() {
    let settings = clean(30)
        .size([20, 40])
        .label_noise(0.5)
        .threshold(100)
        .masks(true)
        .edit_digit("mark", |digit, _| {
            digit.pixels.fill(100);
            digit.pixels[(digit.height - 1) * digit.width + digit.label as usize] = 101;
        })
        .edit_picture("shortcut", |picture, _| {
            let plane = picture.height * picture.width;
            picture.planes.fill(picture.label as u8);
            picture.planes[2 * plane..].copy_from_slice(picture.mask);
        });
    let batch = settings.build::<u8>().unwrap().batch(0, 0).unwrap();
    for (at, (mask, &label)) in batch.masks().unwrap().chunks(800).zip(batch.labels()).enumerate() {
        assert!((0..800).map(|pixel| if pixel == 760 + label { 255 } else { 0 }).eq(mask.iter().copied()));
        assert!(batch.image(at).unwrap() == [&[label as u8; 1600], mask].concat());
    }
    assert_eq!(batch.image(30), None);
}

#[test]
fn array_transforms_are_edits_for_32_alone() {
    let array = varied(9).digit_transform("t", |digit, rng| digit[rng.below(1024)] ^= 255);
    assert!(
        epoch(array.clone(), 0)
            == epoch(varied(9).edit_digit("t", |digit, rng| digit.pixels[rng.below(1024)] ^= 255), 0)
    );
    assert_refused(array.size([16, 64]).build::<u8>(), &["size is 16x64", "edit_digit"]);
    assert_refused(clean(9).picture_transform("t", |_, _| ()).size(28).build::<u8>(), &["edit_picture"]);
}

#[test]
fn one_large_batch_of_large_pictures_keeps_every_worker_busy() {
    let (threads, all_here) = (Arc::new(Mutex::new(HashSet::new())), Barrier::new(6));
    let seen = threads.clone();
    let settings = clean(24).size(224).workers(6).edit_digit("wait", move |_, _| {
        if seen.lock().unwrap().insert(std::thread::current().id()) {
            all_here.wait();
        }
    });
    settings.build::<f32>().unwrap().epoch(0).for_each(drop);
    assert_eq!(threads.lock().unwrap().len(), 6);
}

#[test]
fn a_batch_that_no_machine_could_hold_is_refused() {
    let settings = clean(9).size(512).epoch_len(1 << 30).batch_size(1 << 20).workers(1).prefetch(1000);
    assert_refused(settings.build::<f32>(), &["smaller batch_size"]);
}

#[test]
fn sources_give_their_labels_and_images_by_index() {
    let digits =
        Digits::from_array(random_bytes(3 * 20, 1), [4, 5], vec![7, 8, 9]).unwrap().subset([2, 0]).unwrap();
    let image = digits.image(0).unwrap();
    assert_eq!((image.height, image.width, &image.planes[..]), (4, 5, &random_bytes(60, 1)[40..]));
    assert_eq!([0, 1, 2].map(|at| digits.label(at)), [Some(9), Some(7), None]);
    assert_refused(digits.image(2), &["0..2"]);

    let photos = Backgrounds::from_arrays(
        [(vec![0; 12], [1, 2]), (vec![], [5, 5]), ((1..=6).collect(), [2, 1])],
        Layout::Nhwc,
        None,
    )
    .unwrap();
    assert_eq!(
        (photos.len(), photos.label(0), photos.image(2).unwrap().planes),
        (3, None, vec![1, 4, 2, 5, 3, 6])
    );
}

#[test]
fn the_same_bytes_in_another_shape_are_other_data() {
    let checkpoint = |digit, photo| {
        let photos = Backgrounds::from_arrays([(background_pixels(1), photo)], Layout::Nchw, None).unwrap();
        let settings =
            Loader::builder(Digits::from_array(digit_pixels(1), digit, vec![0]).unwrap()).backgrounds(photos);
        settings.build::<u8>().unwrap().batch(0, 0).unwrap().checkpoint().to_string()
    };
    let all = [
        ([28, 28], [32, 32]),
        ([14, 56], [32, 32]),
        ([56, 14], [32, 32]),
        ([28, 28], [16, 64]),
        ([28, 28], [64, 16]),
    ];
    assert_eq!(HashSet::from(all.map(|(digit, photo)| checkpoint(digit, photo))).len(), 5);
}

#[test]
fn an_export_follows_the_canvas_and_keeps_a_recipe_that_makes_it_again() {
    let (first, again) = (folder(&[]), folder(&[]));
    let delivery = clean(12).masks(true).layout(Layout::Nhwc);
    let loader = delivery.clone().size([10, 14]).channels(1).blur(0..=1).seed(5).build_as(Dtype::U8).unwrap();
    loader.export(&first, 0..2, |_| ()).unwrap();
    let (batch, read) = (loader.batch(1, 0).unwrap(), |name| fs::read(first.path().join(name)).unwrap());
    assert!(read("001/data.npy") == npy("|u1", "12, 10, 14, 1", batch.bytes()));
    assert!(read("001/masks.npy") == npy("|u1", "12, 10, 14", batch.masks().unwrap()));
    assert!(
        String::from_utf8(read("001/samples.csv")).unwrap().contains("sigma,aligned,crop_x,crop_y,blur\n")
    );

    let recipe = Recipe::open(first.path().join("recipe.toml")).unwrap();
    assert_eq!(recipe.shuffle(), Some(true), "the command would otherwise not shuffle");
    delivery.clone().recipe(recipe).build::<u8>().unwrap().export(&again, 0..2, |_| ()).unwrap();
    assert!(snapshot(&first) == snapshot(again));

    let own = folder(&[("recipe.toml", b"# precious")]);
    assert_refused(loader.export(&own, 0..1, |_| ()), &["recipe.toml", "isn't part of an export"]);
    let (fixed, one) = (delivery.fixed(true).build::<u8>().unwrap(), folder(&[]));
    assert_refused(fixed.export(&one, 0..2, |_| ()), &["one set"]);
    assert_eq!([0, 1].map(|_| fixed.export(&one, 1..2, |_| ()).unwrap()), [1, 0]);
    assert_refused(fixed.export(&one, 0..1, |_| ()), &["one set"]);
}

#[test]
fn a_sheet_shows_the_same_for_every_type_and_grey_as_grey() {
    let (sheet, root) = (ContactSheet::new(2, 1), folder(&[]));
    for channels in [1, 3] {
        let settings = varied(4).size([9, 12]).channels(channels);
        let bytes = sheet.draw(settings.clone().build::<u8>().unwrap().epoch(0)).unwrap();
        for floats in [settings.clone(), settings.clone().layout(Layout::Nhwc).normalize([0.45], [0.225])] {
            assert!(sheet.draw(floats.build::<f32>().unwrap().epoch(0)).unwrap().bytes() == bytes.bytes());
        }
        bytes.save(root.path().join("sheet.png")).unwrap();
        let ((width, pixels), drawn) =
            (crate::sheet::read_png(root.path().join("sheet.png")), epoch(settings, 0));
        assert_eq!((width, pixels.len()), (24, 24 * 18 * 3));
        assert_eq!(
            pixels[pixels.len() - 3..],
            [1, 2, 3].map(|plane| drawn[3].1[plane.min(channels) * 108 - 1])
        );
    }
}

#[test]
fn splits_layouts_and_types_parse_from_their_names() {
    assert_eq!(("test".parse().ok(), "NHWC".parse().ok()), (Some(Split::Test), Some(Layout::Nhwc)));
    assert_eq!(
        ["f32", "float32", "uint8"].map(|name| name.parse().ok()),
        [Dtype::F32, Dtype::F32, Dtype::U8].map(Some)
    );
    assert_refused("valid".parse::<Split>(), &["train, test"]);
}

#[test]
fn a_batch_too_large_for_the_cache_has_the_same_floats() {
    let plain = varied(20).size([151, 153]).epoch_len(70).workers(2);
    let normalized = plain.clone().normalize([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]);
    for settings in [plain, normalized.clone(), normalized.layout(Layout::Nhwc)] {
        let drawn = |settings: LoaderBuilder| unbatch(settings.build::<f32>().unwrap().epoch(0));
        let small = drawn(settings.clone().batch_size(7));
        for set in InstructionSet::available() {
            assert!(drawn(settings.clone().batch_size(70).instruction_set(set)) == small, "{set}");
        }
    }
}
