//! A batch as NumPy arrays over its own memory.

use std::sync::Arc;

use mnist_overlay::{Cell, Column, Dtype, Layout, Sample, Untyped};
use numpy::ndarray::{Dimension, IntoDimension, RawArrayViewMut};
use numpy::{Element, PyArray, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::Result;

type Any<'py> = Bound<'py, PyAny>;

/// The images, the labels, any masks, the owner of their memory, and the position after the batch.
pub type Handed<'py> = (Any<'py>, Any<'py>, Option<Any<'py>>, Bound<'py, Batch>, usize);

/// Every array holds this as its `base`, so the loader gets the memory back only when the last view is gone.
#[pyclass(frozen, module = "mnist_overlay._native")]
pub struct Batch {
    /// Python may be writing to its pixels, so Rust reads only its samples.
    inner: mnist_overlay::Batch<Untyped>,
    columns: Arc<[Column]>,
}

impl Batch {
    #[expect(unsafe_code)]
    pub fn hand_over(
        py: Python,
        mut inner: mnist_overlay::Batch<Untyped>,
        columns: Arc<[Column]>,
    ) -> Result<Handed> {
        let (shape, dtype, position) = (inner.shape(), inner.dtype(), inner.next_position());
        let mask_shape = match (inner.layout(), shape) {
            (Layout::Nchw, [len, _, height, width]) | (Layout::Nhwc, [len, height, width, _]) => {
                [len, height, width]
            }
        };
        let labels = PyArray1::from_iter(py, inner.labels().iter().map(|&label| i64::from(label)));
        let (pixels, masks) = (inner.bytes_mut().as_mut_ptr(), inner.masks_mut().map(<[u8]>::as_mut_ptr));
        let owner = Bound::new(py, Self { inner, columns })?;
        // SAFETY: each pointer is to aligned values of that type and shape. They are on the heap, so they
        // stayed put when the batch moved into `owner`, which never touches them again.
        let (images, masks) = unsafe {
            let images = match dtype {
                Dtype::U8 => view(pixels, shape, &owner),
                Dtype::F32 => view(pixels.cast::<f32>(), shape, &owner),
                other => unreachable!("{other} has no NumPy type here"),
            };
            (images, masks.map(|masks| view(masks, mask_shape, &owner)))
        };
        Ok((images, labels.into_any(), masks, owner, position))
    }
}

/// # Safety
///
/// `values` must be valid for `shape` for as long as `owner` lives, and only Python may use them.
#[expect(unsafe_code)]
unsafe fn view<'py, T: Element, D: Dimension>(
    values: *mut T,
    shape: impl IntoDimension<Dim = D>,
    owner: &Bound<'py, Batch>,
) -> Any<'py> {
    // SAFETY: as the caller promises.
    unsafe {
        let values = RawArrayViewMut::from_shape_ptr(shape, values).deref_into_view_mut();
        PyArray::borrow_from_array(&values, owner.clone().into_any()).into_any()
    }
}

#[pymethods]
impl Batch {
    fn samples<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let table = PyDict::new(py);
        for column in self.columns.iter() {
            table.set_item(column.name(), array(py, column, self.inner.samples())?)?;
        }
        Ok(table)
    }
}

/// A cell that doesn't apply is −1, or false.
fn array<'py>(py: Python<'py>, column: &Column, samples: &[Sample]) -> PyResult<Any<'py>> {
    let (mut wholes, mut reals, mut colors, mut flags, mut names) = (vec![], vec![], vec![], vec![], vec![]);
    for sample in samples {
        match column.of(sample) {
            Cell::Whole(number) => wholes.push(number.unwrap_or(-1)),
            Cell::Real(number) => reals.push(number),
            Cell::Color(color) => colors.extend(color.map_or([-1; 3], |color| color.map(i16::from))),
            Cell::Flag(flag) => flags.push(flag.unwrap_or(false)),
            Cell::Method(method) => names.push(method.to_string()),
        }
    }
    Ok(match column.of(&samples[0]) {
        Cell::Whole(_) => PyArray1::from_vec(py, wholes).into_any(),
        Cell::Real(_) => PyArray1::from_vec(py, reals).into_any(),
        Cell::Color(_) => PyArray1::from_vec(py, colors).reshape([samples.len(), 3])?.into_any(),
        Cell::Flag(_) => PyArray1::from_vec(py, flags).into_any(),
        Cell::Method(_) => numpy::get_array_module(py)?.call_method1("array", (PyList::new(py, names)?,))?,
    })
}
