use std::io::Read;

use flate2::{Compression, read::GzEncoder};
use neutron_certified::decode;
use neutron_protocol::Code;

fn packed(content: &[u8]) -> Vec<u8> {
    let mut member = Vec::new();
    GzEncoder::new(content, Compression::fast()).read_to_end(&mut member).unwrap();
    member
}

#[test]
fn packed_and_plain_content_decode_alike() {
    let json = |content| decode::json::<Vec<u8>>(content, 6).map_err(|refusal| refusal.code);
    for (content, expected) in [
        (&b"[1, 2]"[..], Ok(vec![1, 2])),
        ("\u{FEFF}[1]".as_bytes(), Ok(vec![1])),
        (b"[1,  2]", Err(Code::SizeLimit)),
        (b"[\xff]", Err(Code::TextDecode)),
        (b"[1,", Err(Code::JsonDecode)),
    ] {
        assert_eq!(json(content.to_vec()), expected);
        assert_eq!(json(packed(content)), expected);
    }
    assert_eq!(json(packed(b"[1]").repeat(2)), Err(Code::Decompression));
}
