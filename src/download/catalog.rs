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
            Self::Kmnist => &["http://codh.rois.ac.jp/kmnist/dataset/kmnist/"],
            Self::Cifar10 | Self::Cifar100 => &[KERAS, "https://www.cs.toronto.edu/~kriz/"],
        }
    }

    pub(super) fn files(self) -> Vec<Remote<'static>> {
        // The fast mirror is only known to carry the python version of CIFAR.
        let cifar =
            |cifar, name, size, sha256| vec![Remote { name, size, sha256, content: Packed::Cifar(cifar) }];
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
}

fn like_mnist(checks: [(u64, &'static str); 4]) -> Vec<Remote<'static>> {
    let files = [
        ("train-images-idx3-ubyte.gz", 16 + 60_000 * 784),
        ("train-labels-idx1-ubyte.gz", 8 + 60_000),
        ("t10k-images-idx3-ubyte.gz", 16 + 10_000 * 784),
        ("t10k-labels-idx1-ubyte.gz", 8 + 10_000),
    ];
    let remote =
        |((name, unpacked), (size, sha256))| Remote { name, size, sha256, content: Packed::Idx(unpacked) };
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
