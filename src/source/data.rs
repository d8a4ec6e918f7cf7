//! What files hold, on its way to becoming a source or a packed file.

use std::path::PathBuf;
use std::rc::Rc;

use super::Job;
use super::format::{Blob, Cifar, Output};
use super::indexed::{Images, Source};
use super::pictures::{Album, Decoder, Measures};
use crate::error::{At, Result, ensure};
use crate::image::Form;

#[derive(Clone)]
pub enum Pixels {
    Ready(Images),
    Encoded(Rc<dyn Album>),
}

/// The images, the labels or both, of one file or of several that are joined.
#[derive(Clone, Default)]
pub(crate) struct Data {
    /// The first file, for messages.
    pub path: PathBuf,
    pub pixels: Vec<Pixels>,
    pub labels: Option<Vec<u32>>,
    pub class_names: Vec<String>,
    /// The dataset whose batches these are.
    pub cifar: Option<Cifar>,
}

impl Data {
    pub fn new(pixels: Pixels, labels: Option<Vec<u32>>) -> Self {
        Self { pixels: vec![pixels], labels, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        let len = |pixels: &Pixels| match pixels {
            Pixels::Ready(images) => images.len,
            Pixels::Encoded(album) => album.len(),
        };
        self.pixels.iter().map(len).sum()
    }

    pub fn ready(&mut self) -> Vec<&mut Images> {
        self.pixels
            .iter_mut()
            .filter_map(|it| if let Pixels::Ready(images) = it { Some(images) } else { None })
            .collect()
    }

    fn measure(&self, decoder: &mut Decoder) -> Result<Vec<Vec<Measures>>> {
        let measure = |pixels: &Pixels| match pixels {
            Pixels::Ready(images) => decoder.measure_images(images).map(|()| Vec::new()),
            Pixels::Encoded(album) => decoder.measure(&**album),
        };
        let all = self.pixels.iter().map(measure).collect::<Result<_>>()?;
        decoder.measure_ink(self.pixels.iter().filter_map(|pixels| match pixels {
            Pixels::Ready(_) => None,
            Pixels::Encoded(album) => Some(&**album),
        }));
        Ok(all)
    }

    /// The source, and how many of its pictures were shrunk.
    pub fn open(self, job: Job) -> Result<(Source, usize)> {
        let mut decoder = Decoder::new(job, None)?;
        let mut decode = || {
            let mut parts = Vec::new();
            for (pixels, measures) in self.pixels.iter().zip(self.measure(&mut decoder)?) {
                match pixels {
                    Pixels::Ready(images) => parts.push(images.clone()),
                    Pixels::Encoded(album) => {
                        let forms: Vec<_> =
                            measures.iter().map(|&picture| decoder.form_of(picture)).collect();
                        let mut output =
                            job.room.output(forms.iter().map(|it| it.stored_bytes() as u64).sum())?;
                        decoder.write(&**album, &measures, &mut output)?;
                        parts.extend(divide(output.finish()?, &forms));
                    }
                }
            }
            decoder.finish().map(|()| parts)
        };
        let parts = decode().at(&self.path)?;
        Ok((Source::new(job.kind, parts, self.labels, self.class_names).at(&self.path)?, decoder.shrunk))
    }

    /// Writes what `header` makes of the images' one form, and then each image in that form.
    pub fn write(
        &self,
        job: Job,
        size: Option<[usize; 2]>,
        header: impl FnOnce(Form) -> Vec<u8>,
        output: &mut Output,
    ) -> Result<()> {
        let mut decoder = Decoder::new(job, size)?;
        let all = self.measure(&mut decoder).at(&self.path)?;
        let form = decoder.first_form.expect("joined data has an image");
        ensure!(
            form.channels() != 3 || form.height != 3,
            Settings,
            "in an array of backgrounds that are 3 high, either of two axes could be the channels; give a size of \
             another height"
        );
        output.write(&header(form))?;
        for (pixels, measures) in self.pixels.iter().zip(all) {
            match pixels {
                Pixels::Ready(images) => decoder.write_images(images, output),
                Pixels::Encoded(album) => decoder.write(&**album, &measures, output),
            }
            .at(&self.path)?;
        }
        decoder.finish().at(&self.path)
    }
}

/// One part if all are alike, and else one for each, so that finding an image needs no search.
fn divide(mut blob: Blob, forms: &[Form]) -> Vec<Images> {
    if let [first, others @ ..] = forms
        && others.iter().all(|form| form == first)
    {
        return vec![Images::tight(blob, *first)];
    }
    let part = |form: &Form| {
        Images::tight(
            Blob { bytes: blob.bytes.split_to(form.stored_bytes()), file: blob.file.clone() },
            *form,
        )
    };
    forms.iter().map(part).collect()
}
