//! Seeds for the property tests, whose names start with `random_`. `make fuzz` varies and extends them.

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// One generator for each round. A failing test's output ends with the seed that failed.
pub fn rounds(count: u64) -> impl Iterator<Item = fastrand::Rng> {
    let first = setting("RECO_SEED", 1);
    (first..first + count * setting("RECO_ROUNDS", 1)).map(|seed| {
        println!("seed {seed}");
        fastrand::Rng::with_seed(seed)
    })
}

/// A few bytes changed, added or cut, the new ones often from `alphabet`.
pub fn mutated(rng: &mut fastrand::Rng, bytes: &[u8], alphabet: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        let byte = if rng.bool() { rng.u8(..) } else { alphabet[rng.usize(..alphabet.len())] };
        match rng.u8(..10) {
            0 => bytes.truncate(at),
            1..3 if at < bytes.len() => _ = bytes.remove(at),
            3..8 if at < bytes.len() => bytes[at] = byte,
            _ => bytes.insert(at, byte),
        }
    }
    bytes
}
