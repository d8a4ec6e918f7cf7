//! Reads a pickle of any protocol into a flat list of objects, by the opcodes that Python's `pickletools` lists.
//!
//! Nothing is executed: a call is only noted. Objects refer to one another by number and strings stay in the
//! file, so neither nesting nor sharing can exhaust the stack or the memory. Libraries for pickles copy what is
//! shared, and drop the types of NumPy's arrays.

use std::collections::HashMap;

use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Error, Result, ensure};

/// Ten times what the largest CIFAR batch has.
const MAX_OPCODES: usize = 1 << 23;

pub type Id = usize;

pub enum Object<'a> {
    Integer(i64),
    Bytes(&'a [u8]),
    /// In UTF-8.
    Text(&'a [u8]),
    /// In Latin-1, with `\uXXXX` for some characters, as protocol 0 has it.
    EscapedText(&'a [u8]),
    /// A class or a function, without its module.
    Name(&'a [u8]),
    /// A list or a tuple.
    Items(Vec<Id>),
    /// Keys and values in turn.
    Dict(Vec<Id>),
    Call {
        function: Id,
        arguments: Id,
        state: Option<Id>,
    },
    /// `None`, or a float.
    Other,
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    objects: Vec<Object<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<usize, Id>,
}

/// All objects, and which of them was pickled.
pub fn run(bytes: &[u8]) -> Result<(Vec<Object<'_>>, Id)> {
    let mut machine = Machine { rest: bytes, ..Machine::default() };
    for _ in 0..MAX_OPCODES {
        match machine.rest.split_off_first() {
            Some(b'.') if !machine.stack.is_empty() => {
                return Ok((machine.objects, machine.stack[machine.stack.len() - 1]));
            }
            Some(&opcode) if machine.step(opcode).is_some() => {}
            _ => break,
        }
    }
    ensure!(!machine.rest.is_empty(), Data, "the pickle is cut short or damaged; download it again");
    Err(Error::data(
        "this pickle holds more than plain lists and arrays, or is cut short or damaged; if Python loads it, save \
         .npy files",
    ))
}

impl<'a> Machine<'a> {
    fn number(&mut self, width: usize) -> Option<usize> {
        usize::try_from(LittleEndian::read_uint(self.rest.split_off(..width)?, width)).ok()
    }

    /// Bytes that follow their count.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let len = self.number(width)?;
        self.rest.split_off(..len)
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        let len = self.rest.iter().position(|&byte| byte == b'\n')?;
        Some(&self.rest.split_off(..=len)?[..len])
    }

    fn decimal<T: std::str::FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.line()?).ok()?.trim_end_matches('L').parse().ok()
    }

    fn pop_from(&mut self, start: usize) -> Option<Vec<Id>> {
        (start <= self.stack.len()).then(|| self.stack.split_off(start))
    }

    fn pop(&mut self, count: usize) -> Option<Vec<Id>> {
        self.pop_from(self.stack.len().checked_sub(count)?)
    }

    fn pop_marked(&mut self) -> Option<Vec<Id>> {
        self.marks.pop().and_then(|mark| self.pop_from(mark))
    }

    /// `None` for an opcode that plain data doesn't need, or that can't be carried out.
    fn step(&mut self, opcode: u8) -> Option<()> {
        let object = match opcode {
            b'K' => Object::Integer(self.number(1)? as i64),
            b'M' => Object::Integer(self.number(2)? as i64),
            b'J' => Object::Integer((self.number(4)? as i32).into()),
            b'I' | b'L' => Object::Integer(self.decimal()?),
            0x88 | 0x89 => Object::Integer((opcode == 0x88).into()),
            0x8a => match self.counted(1)? {
                [] => Object::Integer(0),
                long if long.len() <= 8 => Object::Integer(LittleEndian::read_int(long, long.len())),
                _ => Object::Other,
            },
            b'N' => Object::Other,
            b'G' => self.rest.split_off(..8).map(|_| Object::Other)?,
            b'F' => self.line().map(|_| Object::Other)?,
            b'U' | b'C' => Object::Bytes(self.counted(1)?),
            b'T' | b'B' => Object::Bytes(self.counted(4)?),
            0x8e | 0x96 => Object::Bytes(self.counted(8)?),
            0x8c => Object::Text(self.counted(1)?),
            b'X' => Object::Text(self.counted(4)?),
            0x8d => Object::Text(self.counted(8)?),
            b'V' => Object::EscapedText(self.line()?),
            b'c' => Object::Name(self.line().and_then(|_module| self.line())?),
            0x93 => match self.pop(2).map(|names| &self.objects[names[1]])? {
                Object::Text(name) => Object::Name(name),
                _ => return None,
            },
            b']' | b')' => Object::Items(Vec::new()),
            b'l' | b't' => Object::Items(self.pop_marked()?),
            0x85..=0x87 => Object::Items(self.pop(usize::from(opcode - 0x84))?),
            b'}' => Object::Dict(Vec::new()),
            b'd' => Object::Dict(self.pop_marked()?),
            b'R' => {
                self.pop(2).map(|call| Object::Call { function: call[0], arguments: call[1], state: None })?
            }
            _ => return self.rearrange(opcode),
        };
        self.stack.push(self.objects.len());
        self.objects.push(object);
        Some(())
    }

    /// The opcodes that make no object.
    fn rearrange(&mut self, opcode: u8) -> Option<()> {
        match opcode {
            // The protocol, a frame, and making a buffer read-only.
            0x80 => _ = self.number(1)?,
            0x95 => _ = self.number(8)?,
            0x98 => {}
            b'(' => self.marks.push(self.stack.len()),
            b'a' | b's' | b'e' | b'u' => {
                let added = match opcode {
                    b'a' => self.pop(1)?,
                    b's' => self.pop(2)?,
                    _ => self.pop_marked()?,
                };
                let (Object::Items(items) | Object::Dict(items)) = &mut self.objects[*self.stack.last()?]
                else {
                    return None;
                };
                items.extend(added);
            }
            b'b' => {
                let given = self.stack.pop();
                let Object::Call { state, .. } = &mut self.objects[*self.stack.last()?] else { return None };
                *state = given;
            }
            b'p' | b'q' | b'r' | 0x94 => {
                let key = self.memo_key(opcode)?;
                self.memo.insert(key, *self.stack.last()?);
            }
            b'g' | b'h' | b'j' => {
                let key = self.memo_key(opcode)?;
                self.stack.push(*self.memo.get(&key)?);
            }
            _ => return None,
        }
        Some(())
    }

    fn memo_key(&mut self, opcode: u8) -> Option<usize> {
        match opcode {
            b'p' | b'g' => self.decimal(),
            b'q' | b'h' => self.number(1),
            b'r' | b'j' => self.number(4),
            _ => Some(self.memo.len()),
        }
    }
}
