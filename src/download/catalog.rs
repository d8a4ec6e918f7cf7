//! The datasets that can be downloaded: where they are, and what must arrive.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::source::{Cifar, well_known};

/// A dataset that [`Download`](super::Download) can get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dataset {
    /// Handwritten digits, by Yann LeCun, Corinna Cortes and Christopher Burges.
    Mnist,
    /// Clothes, by Zalando Research.
    FashionMnist,
    /// Cursive Japanese characters, by the Center for Open Data in the Humanities.
    Kmnist,
    /// Photographs in ten classes, by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton.
    Cifar10,
    /// Photographs in a hundred classes, by the same people.
    Cifar100,
}

/// One file on a mirror.
#[derive(Clone, Copy)]
pub(super) struct Remote<'a> {
    pub name: &'a str,
    pub size: u64,
    pub sha256: &'a str,
    pub content: Packed,
    /// The names and SHA-256 of the dataset's unpacked files, where they are known.
    pub unpacked: &'a [(&'a str, &'a str)],
}

#[derive(Clone, Copy)]
pub(super) enum Packed {
    /// One gzipped file, of this size when unpacked.
    Idx(u64),
    /// An archive of pickled batches.
    Cifar(Cifar),
}

const KERAS: &str = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/";

impl Dataset {
    /// Every dataset.
    pub const ALL: &[Self] = &[Self::Mnist, Self::FashionMnist, Self::Kmnist, Self::Cifar10, Self::Cifar100];

    fn name(self) -> &'static str {
        match self {
            Self::Mnist => "mnist",
            Self::FashionMnist => "fashion-mnist",
            Self::Kmnist => "kmnist",
            Self::Cifar10 => "cifar-10",
            Self::Cifar100 => "cifar-100",
        }
    }

    /// Best first.
    pub(super) fn mirrors(self) -> &'static [&'static str] {
        match self {
            Self::Mnist => &[
                "https://storage.googleapis.com/cvdf-datasets/mnist/",
                "https://ossci-datasets.s3.amazonaws.com/mnist/",
            ],
            Self::FashionMnist => &[KERAS, "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"],
            Self::Kmnist => &[
                "https://codh.rois.ac.jp/kmnist/dataset/kmnist/",
                "http://codh.rois.ac.jp/kmnist/dataset/kmnist/",
            ],
            Self::Cifar10 | Self::Cifar100 => &[KERAS, "https://www.cs.toronto.edu/~kriz/"],
        }
    }

    pub(super) fn files(self) -> Vec<Remote<'static>> {
        let unpacked = self.unpacked();
        let like_mnist = |checks| like_mnist(checks, unpacked);
        // The fast mirror is only known to carry the python version of CIFAR.
        let cifar = |cifar, name, size, sha256| {
            vec![Remote { name, size, sha256, content: Packed::Cifar(cifar), unpacked }]
        };
        match self {
            Self::Mnist => like_mnist([
                (9912422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
                (28881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
                (1648877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
                (4542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
            ]),
            Self::FashionMnist => like_mnist([
                (26421880, "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"),
                (29515, "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"),
                (4422102, "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"),
                (5148, "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"),
            ]),
            Self::Kmnist => like_mnist([
                (18165135, "51467d22d8cc72929e2a028a0428f2086b092bb31cfb79c69cc0a90ce135fde4"),
                (29497, "e38f9ebcd0f3ebcdec7fc8eabdcdaef93bb0df8ea12bee65224341c8183d8e17"),
                (3041136, "edd7a857845ad6bb1d0ba43fe7e794d164fe2dce499a1694695a792adfac43c5"),
                (5120, "20bb9a0ef54c7db3efc55a92eef5582c109615df22683c380526788f98e42a1c"),
            ]),
            Self::Cifar10 => cifar(
                Cifar::Ten,
                "cifar-10-python.tar.gz",
                170498071,
                "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce",
            ),
            Self::Cifar100 => cifar(
                Cifar::Hundred,
                "cifar-100-python.tar.gz",
                169001437,
                "85cd44d02ba6437773c5bbd22e183051d648de2e7d6b014e1ef29b855ba677a7",
            ),
        }
    }

    fn unpacked(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Mnist => &[
                (
                    "train-images-idx3-ubyte",
                    "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
                ),
                (
                    "train-labels-idx1-ubyte",
                    "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
                ),
                (
                    "t10k-images-idx3-ubyte",
                    "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
                ),
                (
                    "t10k-labels-idx1-ubyte",
                    "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
                ),
            ],
            Self::FashionMnist => &[
                (
                    "train-images-idx3-ubyte",
                    "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
                ),
                (
                    "train-labels-idx1-ubyte",
                    "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
                ),
                (
                    "t10k-images-idx3-ubyte",
                    "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
                ),
                (
                    "t10k-labels-idx1-ubyte",
                    "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
                ),
            ],
            Self::Cifar10 => &[
                ("data_batch_1.bin", "cee916563c9f80d84e3cc88e17fdc0941787f1244f00a67874d45b261883ada5"),
                ("data_batch_2.bin", "a591ca11fa1708a91ee40f54b3da4784ccd871ecf2137de63f51ada8b3fa57ed"),
                ("data_batch_3.bin", "bbe8596564c0f86427f876058170b84dac6670ddf06d79402899d93ceea26f67"),
                ("data_batch_4.bin", "014e562d6e23c72197cc727519169a60359f5eccd8945ad5a09d710285ff4e48"),
                ("data_batch_5.bin", "755304fc0b379caeae8c14f0dac912fbc7d6cd469eb67a1029a08a39453a9add"),
                ("test_batch.bin", "8e2eb146ae340b09e24670f29cabc6326dba54da8789dab6768acf480273f65b"),
                // As it is written here, and as it was published, with a blank line at its end.
                ("batches.meta.txt", "2ce042b1e0b48db4bb214408e6414ba18b2731c24af244f2d6c112fddf31af00"),
                ("batches.meta.txt", "558e74b5e208382e186da55784b4bac2cd52e558448e1b5800990fdb28ed8033"),
            ],
            Self::Kmnist | Self::Cifar100 => &[],
        }
    }
}

fn like_mnist<'a>(checks: [(u64, &'a str); 4], unpacked: &'a [(&'a str, &'a str)]) -> Vec<Remote<'a>> {
    let files = [
        ("train-images-idx3-ubyte.gz", 16 + 60_000 * 784),
        ("train-labels-idx1-ubyte.gz", 8 + 60_000),
        ("t10k-images-idx3-ubyte.gz", 16 + 10_000 * 784),
        ("t10k-labels-idx1-ubyte.gz", 8 + 10_000),
    ];
    let remote =
        |((name, len), (size, sha256))| Remote { name, size, sha256, content: Packed::Idx(len), unpacked };
    files.into_iter().zip(checks).map(remote).collect()
}

impl fmt::Display for Dataset {
    /// The name on the command line and of its folder, such as `cifar-10`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dataset {
    type Err = Error;

    /// Ignores case and hyphens.
    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|dataset| Some(dataset.name()) == well_known(name)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|dataset| dataset.name()).collect();
            Error::settings(format!("{name:?} can't be downloaded; write one of {}", names.join(", ")))
        })
    }
}
