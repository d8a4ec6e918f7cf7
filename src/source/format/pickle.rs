//! The dictionaries, lists and NumPy arrays that a pickle holds.

use std::borrow::Cow;

use super::array::Array;
use super::file::Blob;
use super::header::Header;
use super::numbers::{Item, label};
use super::pickle_machine::{self, Id, Object};
use super::sniff::{explain, is_torch};
use crate::error::{Error, Result, ensure};

/// No key, name or number is stored in more bytes. Longer ones aren't read, as they may be shared many times.
const MAX_SHORT: usize = 255;
const MAX_AXES: usize = 8;

pub struct Pickle<'a> {
    blob: &'a Blob,
    objects: Vec<Object<'a>>,
    pub root: Id,
}

impl<'a> Pickle<'a> {
    pub fn parse(blob: &'a Blob) -> Result<Self> {
        if is_torch(&blob.bytes) {
            return Err(explain(&blob.bytes, "this is PyTorch's"));
        }
        let (objects, root) = pickle_machine::run(&blob.bytes)?;
        Ok(Self { blob, objects, root })
    }

    pub fn is_dict(&self) -> bool {
        matches!(self.objects[self.root], Object::Dict(_))
    }

    /// A value of the pickled dictionary. Python 2 wrote its keys as bytes, and Python 3 writes either.
    pub fn get(&self, key: &str) -> Option<Id> {
        let Object::Dict(entries) = &self.objects[self.root] else { return None };
        let entry =
            entries.chunks_exact(2).rfind(|entry| self.name(entry[0]).is_some_and(|name| name == key));
        entry.map(|entry| entry[1])
    }

    /// The items of a list or a tuple.
    pub fn items(&self, id: Id) -> Option<&[Id]> {
        if let Object::Items(items) = &self.objects[id] { Some(items) } else { None }
    }

    pub fn name(&self, id: Id) -> Option<String> {
        match self.objects[id] {
            Object::EscapedText(text) if text.len() <= MAX_SHORT => unescape(text).collect(),
            Object::Text(text) if text.len() <= MAX_SHORT => String::from_utf8(text.into()).ok(),
            _ => String::from_utf8(self.bytes(id, MAX_SHORT)?.into()).ok(),
        }
    }

    /// The name of the function, its arguments, and the state that the result was given.
    fn call(&self, id: Id) -> Option<(&[u8], &[Id], &[Id])> {
        let Object::Call { function, arguments, state } = self.objects[id] else { return None };
        let Object::Name(name) = self.objects[function] else { return None };
        Some((name, self.items(arguments)?, state.and_then(|state| self.items(state)).unwrap_or_default()))
    }

    /// Below protocol 3, Python 3 writes bytes as a call that encodes text as Latin-1.
    fn bytes(&self, id: Id, most: usize) -> Option<Cow<'a, [u8]>> {
        if let Object::Bytes(bytes) = self.objects[id] {
            return (bytes.len() <= most).then_some(bytes.into());
        }
        let (b"encode", &[text, _], _) = self.call(id)? else { return None };
        let byte = |character| u8::try_from(character).ok();
        match self.objects[text] {
            Object::Text(text) if text.len() <= most => {
                str::from_utf8(text).ok()?.chars().map(byte).collect()
            }
            Object::EscapedText(text) if text.len() <= most => unescape(text).map(|it| byte(it?)).collect(),
            _ => None,
        }
    }

    /// A Python integer, or a NumPy scalar.
    fn number(&self, id: Id) -> Option<f64> {
        if let Object::Integer(value) = self.objects[id] {
            return Some(value as f64);
        }
        let (b"scalar", &[dtype, bytes], _) = self.call(id)? else { return None };
        let (item, bytes) = (Item::from_code(&self.type_code(dtype)?).ok()?, self.bytes(bytes, MAX_SHORT)?);
        (bytes.len() == item.size).then(|| item.value(&bytes))
    }

    /// Such as `<f4`.
    fn type_code(&self, id: Id) -> Option<String> {
        let (b"dtype", &[code, ..], &[_, order, ..]) = self.call(id)? else { return None };
        Some(self.name(order)?.replace('|', "") + &self.name(code)?)
    }

    /// The array, still in the pickle's own bytes if it is stored plainly, and NumPy's code for its type.
    pub fn array(&self, id: Id) -> Result<(Array, String)> {
        let parts = || {
            let (shape, dtype, is_fortran, bytes) = match self.call(id)? {
                (b"_reconstruct", _, &[_, shape, dtype, is_fortran, bytes]) => {
                    (shape, dtype, self.number(is_fortran)? != 0.0, bytes)
                }
                (b"_frombuffer", &[bytes, dtype, shape, order], _) => {
                    (shape, dtype, self.name(order)? == "F", bytes)
                }
                _ => return None,
            };
            let shape = self.items(shape).filter(|shape| shape.len() <= MAX_AXES)?.iter();
            let shape: Option<_> = shape.map(|&side| label(self.number(side)?).map(u64::from)).collect();
            Some((shape?, self.type_code(dtype)?, is_fortran, self.bytes(bytes, usize::MAX)?))
        };
        let (shape, code, is_fortran, bytes) = parts().ok_or_else(|| {
            Error::data("expected a NumPy array of numbers in this pickle; save .npy files")
        })?;
        let elements = match bytes {
            Cow::Borrowed(bytes) => {
                Blob { bytes: self.blob.bytes.slice_ref(bytes), file: self.blob.file.clone() }
            }
            Cow::Owned(bytes) => Blob::decoded(bytes),
        };
        let header = Header { is_fortran, ..Header::plain(Item::from_code(&code)?, shape) };
        Ok((Array::new(header, elements)?, code))
    }

    /// From a list or an array.
    pub fn labels(&self, id: Id) -> Result<Vec<u32>> {
        let Some(items) = self.items(id) else { return self.array(id)?.0.expect_labels() };
        let labels: Vec<_> = items.iter().map_while(|&item| label(self.number(item)?)).collect();
        let read = labels.len();
        ensure!(
            read == items.len(),
            Data,
            "label {read} in this pickle is no class's number; save .npy files"
        );
        Ok(labels)
    }
}

/// Python escapes each backslash that stands for itself, so any other begins an escape.
fn unescape(mut text: &[u8]) -> impl Iterator<Item = Option<char>> {
    std::iter::from_fn(move || {
        let width = match text {
            [b'\\', b'u', ..] => 4,
            [b'\\', b'U', ..] => 8,
            _ => return text.split_off_first().map(|&byte| Some(byte.into())),
        };
        let digits =
            text.split_off(..text.len().min(2 + width)).and_then(|escape| str::from_utf8(&escape[2..]).ok());
        Some(digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)))
    })
}
