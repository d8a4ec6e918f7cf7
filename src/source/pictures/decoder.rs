//! Turns all the pictures of one source into pixels.

use super::reshape::reshape;
use super::{Album, Measures, Picture, codec};
use crate::error::{Error, Result, ensure};
use crate::fit;
use crate::image::{Form, Storage, Stored};
use crate::kernel::Cutter;
use crate::memory::HUGE_PAGE;
use crate::source::format::{Output, Room};
use crate::source::indexed::{Images, form};
use crate::source::{Job, Kind, ink, parallel};

/// A batch of pictures ends at this many, or once their files or their pixels have this many bytes.
const BATCH_LEN: usize = 4096;
const BATCH_BYTES: usize = 32 << 20;

/// The memory that all threads together may use for whole pictures. Fewer work at once on large ones.
const WORKING_MEMORY: usize = 2 << 30;
const WORKING_MEMORY_TO_DISK: usize = 120 << 20;

pub struct Decoder<'a> {
    job: Job<'a>,
    /// The size that every image is resized and cropped to.
    size: Option<[usize; 2]>,
    /// The first image's form, which all others must have too if they are digits or go into one file.
    pub first_form: Option<Form>,
    bytes: u64,
    pub len: usize,
    done: usize,
    pub shrunk: usize,
    /// Whether the pictures are digits of only 0 and 1.
    is_faint: bool,
    dark_on_light: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(job: Job<'a>, size: Option<[usize; 2]>) -> Result<Self> {
        ensure!(job.reading.shrink_to > 0, Settings, "shrink_to is 0; write a side in pixels, such as 512");
        Ok(Self {
            job,
            size,
            first_form: None,
            bytes: 0,
            len: 0,
            done: 0,
            shrunk: 0,
            is_faint: false,
            dark_on_light: 0,
        })
    }

    /// The size that an image is resized to, and the form that it is kept in.
    fn shape(&self, own: [usize; 2], may_shrink: bool) -> ([usize; 2], Form) {
        let (side, is_digit) = (self.job.reading.shrink_to, self.job.kind == Kind::Digits);
        let scaled = match self.size {
            Some(size) => fit::just_covering(own, size),
            None if may_shrink && !is_digit && own[0].min(own[1]) > side => {
                fit::just_covering(own, [side; 2])
            }
            None => own,
        };
        let [height, width] = self.size.unwrap_or(scaled);
        (scaled, Form { height, width, storage: if is_digit { Storage::Grey } else { Storage::Interleaved } })
    }

    pub fn form_of(&self, picture: Measures) -> Form {
        self.shape(picture.size(), true).1
    }

    fn admit(&mut self, own: Form, len: usize) -> Result<()> {
        form(own.size().map(|side| side as u64), own.storage)?;
        let first = *self.first_form.get_or_insert(own);
        let may_differ = self.job.kind == Kind::Backgrounds && matches!(self.job.room, Room::Memory);
        ensure!(
            may_differ || own == first,
            Data,
            "this is {}x{}, and the first image is {}x{}; bring them to one size, with `mnist-overlay pack --size`",
            own.height,
            own.width,
            first.height,
            first.width
        );
        self.len += len;
        Ok(())
    }

    /// Takes note of images that are pixels already.
    pub fn measure_images(&mut self, images: &Images) -> Result<()> {
        self.admit(self.shape(images.form.size(), false).1, images.len)
    }

    /// Reads only headers. Every album is measured before any is decoded.
    pub fn measure(&mut self, album: &dyn Album) -> Result<Vec<Measures>> {
        let (mut all, mut pictures) = (Vec::new(), album.pictures());
        while let batch @ [_, ..] = &next_batch(&mut pictures, |_| 0)?[..] {
            let measure = |(): &mut (), it: &Picture| codec::measure(it).map_err(|error| it.blame(error));
            for (picture, measures) in
                batch.iter().zip(parallel::map(batch.iter().collect(), usize::MAX, measure)?)
            {
                let form = self.form_of(measures);
                self.admit(form, 1).map_err(|error| picture.blame(error))?;
                self.shrunk += usize::from(form.size() != measures.size());
                self.bytes += form.stored_bytes() as u64;
                all.push(measures);
            }
            self.job.room.check(self.bytes)?;
        }
        ensure!(
            all.len() == album.len(),
            Data,
            "this has fewer or more pictures than it states; write it again"
        );
        Ok(all)
    }

    /// The ink must be known before any digit is inverted, resized or judged.
    pub fn measure_ink<'b>(&mut self, albums: impl Iterator<Item = &'b dyn Album>) {
        let (kind, mut cutter) = (self.job.kind, Cutter::default());
        // A damaged picture is reported when it is written.
        let digits =
            albums.flat_map(Album::pictures).map_while(|it| decode(&mut cutter, &it.ok()?, kind).ok());
        self.is_faint = kind == Kind::Digits && ink::is_zeros_and_ones(digits.map(|(bytes, _)| bytes));
    }

    pub fn write_images(&mut self, images: &Images, output: &mut Output) -> Result<()> {
        let ((scaled, form), mut cutter) = (self.shape(images.form.size(), false), Cutter::default());
        for image in images.each() {
            reshape(&mut cutter, image, scaled, form, output.next(form.stored_bytes())?);
            self.done += 1;
            if self.done.is_multiple_of(BATCH_LEN) {
                self.report();
            }
        }
        self.report();
        images.file.iter().try_for_each(|file| file.check_once())
    }

    pub fn write(&mut self, album: &dyn Album, mut all: &[Measures], output: &mut Output) -> Result<()> {
        let mut pictures = album.pictures();
        while !all.is_empty() {
            let len_of = |at: usize| all.get(at).map_or(0, |&measures| self.form_of(measures).stored_bytes());
            let batch = next_batch(&mut pictures, len_of)?;
            let mut rest = output.next((0..batch.len()).map(len_of).sum())?;
            // Neighbours share a huge page, and two threads that reach a fresh one together would both clear it.
            parallel::map(rest.chunks_mut(HUGE_PAGE).collect(), usize::MAX, |(): &mut (), page| {
                page[page.len() - 1] = 0;
                Ok(())
            })?;
            let targets: Vec<_> = (0..batch.len()).flat_map(|at| rest.split_off_mut(..len_of(at))).collect();
            let measures = all.split_off(..batch.len()).filter(|it| !it.is_empty()).ok_or_else(changed)?;

            let items = batch.iter().zip(measures).zip(targets).collect();
            let looks = parallel::map(
                items,
                self.most_threads(measures),
                |cutter, ((picture, &measures), target)| {
                    self.write_one(cutter, picture, measures, target).map_err(|error| picture.blame(error))
                },
            )?;
            self.dark_on_light += looks.into_iter().filter(|&is_dark_on_light| is_dark_on_light).count();
            self.done += batch.len();
            self.report();
        }
        // An album checks its file after its last picture.
        pictures.next().map_or(Ok(()), |extra| Err(extra.err().unwrap_or_else(changed)))
    }

    fn most_threads(&self, batch: &[Measures]) -> usize {
        let memory =
            if matches!(self.job.room, Room::Memory) { WORKING_MEMORY } else { WORKING_MEMORY_TO_DISK };
        let needs =
            batch.iter().map(|it| it.size().iter().product::<usize>() * usize::from(it.bytes_per_pixel));
        memory / needs.fold(1, usize::max)
    }

    /// Returns whether it is a digit that looks dark on light.
    fn write_one(
        &self,
        cutter: &mut Cutter,
        picture: &Picture,
        measures: Measures,
        target: &mut [u8],
    ) -> Result<bool> {
        let (mut bytes, own) = decode(cutter, picture, self.job.kind)?;
        if own.size() != measures.size() {
            return Err(changed());
        }
        if self.job.kind == Kind::Digits {
            ink::restore_one(&mut bytes, self.is_faint, self.job.reading.dark_on_light == Some(true));
        }
        let (scaled, form) = self.shape(own.size(), true);
        reshape(cutter, Stored { bytes: &bytes, form: own }, scaled, form, target);
        Ok(self.job.kind == Kind::Digits && ink::has_light_edges(target, form.width))
    }

    fn report(&self) {
        (self.job.reading.progress)(self.done as u64, self.len as u64);
    }

    pub fn finish(&self) -> Result<()> {
        ensure!(
            self.job.reading.dark_on_light.is_some() || 2 * self.dark_on_light <= self.done,
            Data,
            "these digits seem to be dark on light, where MNIST's are light on dark; set dark_on_light to true to \
             invert them, or to false to take them as they are"
        );
        Ok(())
    }
}

/// A picture at its own size. A digit is made grey, so that it goes on as one from an array does.
fn decode(cutter: &mut Cutter, picture: &Picture, kind: Kind) -> Result<(Vec<u8>, Form)> {
    let (bytes, own) = codec::decode(picture, kind)?;
    if kind == Kind::Backgrounds || own.storage == Storage::Grey {
        return Ok((bytes, own));
    }
    let form = Form { storage: Storage::Grey, ..own };
    let mut grey = vec![0; form.stored_bytes()];
    reshape(cutter, Stored { bytes: &bytes, form: own }, own.size(), form, &mut grey);
    Ok((grey, form))
}

fn changed() -> Error {
    Error::data("this changed while it was being read; open it again")
}

/// `decoded_len` gives the bytes of the picture at each place in the batch.
fn next_batch(
    pictures: &mut dyn Iterator<Item = Result<Picture>>,
    decoded_len: impl Fn(usize) -> usize,
) -> Result<Vec<Picture>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while batch.len() < BATCH_LEN
        && bytes < BATCH_BYTES
        && let Some(picture) = pictures.next().transpose()?
    {
        bytes += decoded_len(batch.len()) + picture.cell.as_ref().map_or(0, |(_, bytes)| bytes.len());
        batch.push(picture);
    }
    Ok(batch)
}
