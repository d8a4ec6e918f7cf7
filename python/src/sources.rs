//! Digits and backgrounds.

use std::path::PathBuf;

use mnist_overlay::Reading;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::waiting::interruptibly;

type Planes<'py> = (Bound<'py, PyArray1<u8>>, usize, usize);

/// The keywords of `open`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Choices {
    name: Option<String>,
    shrink_to: Option<usize>,
    dark_on_light: Option<bool>,
    label_column: Option<String>,
}

impl Choices {
    fn reading(&self) -> Reading {
        let reading = self.shrink_to.into_iter().fold(Reading::default(), Reading::shrink_to);
        let reading = self.dark_on_light.into_iter().fold(reading, Reading::dark_on_light);
        self.label_column.iter().fold(reading, Reading::label_column)
    }
}

macro_rules! source {
    ($source:ident { $($own_methods:tt)* }) => {
        #[pyclass(frozen, module = "mnist_overlay._native")]
        pub struct $source(pub mnist_overlay::$source);

        #[pymethods]
        impl $source {
            $($own_methods)*

            #[staticmethod]
            fn open(
                py: Python,
                paths: Vec<PathBuf>,
                split: Option<&str>,
                choices: Choices,
                progress: Option<Py<PyAny>>,
            ) -> Result<Self> {
                let split = split.map(str::parse).transpose()?;
                interruptibly(py, move |caller| {
                    let progress = caller.callback(progress);
                    let reading = choices.reading().progress(move |done, total| progress((done, total)));
                    mnist_overlay::$source::from_paths_with(paths, choices.name.as_deref(), split, &reading).map(Self)
                })
            }

            #[staticmethod]
            fn demo(py: Python, split: &str) -> Result<Self> {
                let split = split.parse()?;
                interruptibly(py, move |_| Ok(mnist_overlay::$source::demo(split))).map(Self)
            }

            fn subset(&self, indices: Vec<usize>) -> Result<Self> {
                Ok(Self(self.0.subset(indices)?))
            }

            fn with_classes(&self, classes: Vec<u32>) -> Result<Self> {
                Ok(Self(self.0.with_classes(classes)?))
            }

            fn image<'py>(&self, py: Python<'py>, index: usize) -> Result<Planes<'py>> {
                let image = self.0.image(index)?;
                Ok((PyArray1::from_vec(py, image.planes), image.height, image.width))
            }

            fn labels<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
                let labels = (0..self.0.len()).map(|index| self.0.label(index).map(i64::from));
                Some(PyArray1::from_vec(py, labels.collect::<Option<_>>()?))
            }

            fn class_count(&self) -> usize {
                self.0.class_count()
            }

            fn class_names(&self) -> Vec<String> {
                self.0.class_names().to_vec()
            }

            fn __len__(&self) -> usize {
                self.0.len()
            }
        }
    };
}

source!(Digits {
    #[staticmethod]
    fn from_array(pixels: PyReadonlyArray1<u8>, size: [usize; 2], labels: Vec<u32>) -> Result<Self> {
        Ok(Self(mnist_overlay::Digits::from_array(pixels.as_array().to_vec(), size, labels)?))
    }
});

source!(Backgrounds {
    #[staticmethod]
    fn from_arrays(
        arrays: Vec<(Bound<PyArray1<u8>>, [usize; 2])>,
        layout: &str,
        labels: Option<Vec<u32>>,
    ) -> Result<Self> {
        // One is borrowed at a time, since each borrow is checked against all others of the same memory.
        let arrays = arrays.iter().map(|(pixels, size)| (pixels.readonly().as_array().to_vec(), *size));
        Ok(Self(mnist_overlay::Backgrounds::from_arrays(arrays, layout.parse()?, labels)?))
    }
});
