//! The published files. docs/architecture.md says what the folder must hold.

use mnist_overlay::{Backgrounds, Digits, Split, inspect};

use crate::common::files::*;
use crate::common::*;
use crate::forms::behaviour;

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn mnist_has_its_published_sizes_and_first_labels() {
    for (split, len, first) in
        [(Split::Train, 60_000, [5, 0, 4, 1, 9]), (Split::Test, 10_000, [7, 2, 1, 0, 4])]
    {
        let digits = Digits::open(real_data(""), split).unwrap();
        assert_eq!((digits.len(), digits.class_count()), (len, 10));
        let loader = mnist_overlay::Loader::builder(digits).backgrounds(backgrounds(1)).shuffle(false);
        assert_eq!(loader.build::<u8>().unwrap().batch(0, 0).unwrap().labels()[..5], first);
    }
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn cifar_pickles_equal_the_binary_files() {
    let [binary, pickled] = ["cifar-10-batches-bin", "cifar-10-batches-py"].map(|form| {
        let backgrounds = Backgrounds::open(real_data(form), Split::Test).unwrap();
        assert_eq!((backgrounds.len(), &*backgrounds.class_names()[9]), (10_000, "truck"));
        behaviour(digits(40), backgrounds)
    });
    assert!(binary == pickled);
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn other_datasets_give_their_classes() {
    for (name, len, classes) in [
        ("emnist-letters-test-labels-idx1-ubyte.gz", 20_800, 27),
        ("qmnist-test-labels-idx2-int.gz", 60_000, 10),
        ("kmnist-first100-images-idx3-ubyte", 100, 0),
    ] {
        let contents = inspect(real_data("other").join(name)).unwrap().remove(0).contents.unwrap();
        assert_eq!((contents.len, contents.class_count), (len, classes));
    }
    let root = folder(&[
        ("meta", &std::fs::read(real_data("other/cifar-100-python-meta")).unwrap()),
        ("test", &cifar_pickle(&[("fine_labels", &[99])], &background_pixels(1))),
    ]);
    assert_eq!(Backgrounds::open(&root, Split::Test).unwrap().class_names()[..2], ["apple", "aquarium_fish"]);
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn broken_downloads_say_what_they_are() {
    for (name, cause) in [
        ("404-text-saved-as.gz", "404"),
        ("git-lfs-pointer.gz", "Git LFS"),
        ("mnist-t10k-images.truncated.gz", "cut short"),
    ] {
        let labels = real_data("mnist/t10k-labels-idx1-ubyte.gz");
        assert_refused(Digits::from_files(real_data("broken").join(name), labels), &[name, cause]);
    }
}
