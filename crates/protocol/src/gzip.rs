//! One gzip member, unpacked within a limit.

use std::{fmt::Display, io::Read};

use flate2::bufread::GzDecoder;

use crate::{Code, Refusal};

/// A header and a footer, with nothing between them.
const SHORTEST: usize = 18;

/// The unpacked size that the footer claims. [`unpack`] holds the member to it.
pub fn declared_size(member: &[u8]) -> Result<u64, Refusal> {
    match *member {
        // The magic number, method 8, and none of the three reserved flags.
        [0x1f, 0x8b, 8, ..0x20, .., a, b, c, d] if member.len() >= SHORTEST => {
            Ok(u32::from_le_bytes([a, b, c, d]).into())
        }
        _ => Err(damaged("it does not begin as gzip, or is cut short")),
    }
}

pub fn unpack(member: &[u8], limit: u64) -> Result<Vec<u8>, Refusal> {
    let size = declared_size(member)?;
    if size > limit {
        return Err(Code::SizeLimit.because(format!(
            "the data unpacks to {size} bytes, and the limit is {limit}: make it smaller"
        )));
    }
    // Asking for one byte more makes the decoder check the footer, or shows that the footer lies.
    let mut decoder = GzDecoder::new(member).take(size + 1);
    let mut bytes = Vec::with_capacity((size as usize).saturating_add(1));
    decoder.read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 != size {
        return Err(damaged(format!("it does not unpack to the {size} bytes that it declares")));
    }
    if !decoder.into_inner().into_inner().is_empty() {
        return Err(damaged("more follows its first member"));
    }
    Ok(bytes)
}

fn damaged(why: impl Display) -> Refusal {
    Code::Decompression.because(format!("the gzip data is damaged ({why}): pack it again"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, GzBuilder};

    use super::*;

    fn pack(header: GzBuilder, content: &[u8]) -> Vec<u8> {
        let mut encoder = header.write(Vec::new(), Compression::default());
        encoder.write_all(content).unwrap();
        encoder.finish().unwrap()
    }

    fn fault(member: &[u8], limit: u64) -> Code {
        unpack(member, limit).unwrap_err().code
    }

    #[test]
    fn a_member_unpacks_up_to_the_limit_whatever_its_header_holds() {
        let header = GzBuilder::new().filename("a.txt").comment("hello").extra([1, 2]);
        let member = pack(header, b"neutron");
        assert_eq!(declared_size(&member), Ok(7));
        assert_eq!(unpack(&member, 7).unwrap(), b"neutron");
        assert_eq!(fault(&member, 6), Code::SizeLimit);
        assert_eq!(unpack(&pack(GzBuilder::new(), b""), 0).unwrap(), b"");
    }

    #[test]
    fn a_footer_that_lies_is_noticed() {
        let mut member = pack(GzBuilder::new(), &[0; 100_000]);
        for lie in [0_u32, 10, 99_999, 100_001] {
            *member.last_chunk_mut().unwrap() = lie.to_le_bytes();
            assert_eq!(fault(&member, 200_000), Code::Decompression, "{lie}");
        }
    }

    #[test]
    fn the_magic_the_method_the_flags_and_the_checksum_are_checked() {
        let member = pack(GzBuilder::new(), b"neutron");
        for (at, bit) in [(0, 1), (2, 1), (3, 0x20), (3, 0x40), (3, 0x80), (member.len() - 5, 1)] {
            let mut member = member.clone();
            member[at] ^= bit;
            assert_eq!(fault(&member, 7), Code::Decompression, "byte {at}");
        }
    }

    #[test]
    fn there_is_exactly_one_whole_member() {
        let member = pack(GzBuilder::new(), b"neutron");
        assert_eq!(fault(&member.repeat(2), 99), Code::Decompression);
        assert_eq!(fault(&[&member[..], &[7, 0, 0, 0]].concat(), 99), Code::Decompression);
        for length in 0..member.len() {
            assert!(unpack(&member[..length], 99).is_err(), "{length} bytes");
        }
    }
}
