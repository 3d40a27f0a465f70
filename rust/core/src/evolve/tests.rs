use super::*;
use crate::External;

fn settings() -> Settings {
    Settings {
        population: 40,
        offspring: None,
        mutation_rate: 0.02,
        crossover: 0.3,
        tournament: None,
        log_fitness: true,
        undefined_is_zero: false,
        generations: 200,
        stop_codes: Vec::new(),
        stop_fitness: f64::INFINITY,
        stop_at_majority: false,
        record_every: 1,
        most_records: usize::MAX,
        count_individuals: true,
        measure_neutrality: false,
        settle: 0,
        keep_populations: 1,
        seed: 1,
    }
}

/// Far below zero, and undefined where the first bit is set.
fn fitness(genotype: &[Letter]) -> f64 {
    if genotype[0] == 1 { f64::NAN } else { f64::from(genotype.iter().sum::<Letter>()) - 1e4 }
}

fn run(bits: usize, settings: Settings) -> Records {
    let space = Space::new(vec![2; bits]).unwrap();
    let function = |_: &Job, letters: Vec<Letter>| Ok(letters.chunks(bits).map(fitness).collect());
    let landscape = External { space: space.clone(), blocks: 1, function };
    let job = Job::new(Some(1), None).unwrap();
    Experiment::new(&space, &[], settings).unwrap().on_landscape(&job, &landscape, 0..1).unwrap().remove(0)
}

#[test]
fn each_individual_keeps_the_fitness_of_its_genotype_in_one_word_or_many() {
    for bits in [20, 150] {
        let Records { history, letters, .. } = run(bits, settings());
        let defined: Vec<_> = letters.chunks(bits).map(fitness).filter(|fitness| !fitness.is_nan()).collect();
        let mean = defined.iter().sum::<f64>() / defined.len() as f64;
        assert!((history.mean_fitness[200] - mean).abs() < 1e-9);
        assert!(mean > history.mean_fitness[0] + 3.0, "selection must raise the mean");
    }
}

#[test]
fn thinning_keeps_whole_generations_with_their_shares() {
    let full = run(20, settings());
    let thin = run(20, Settings { most_records: 10, ..settings() });
    assert_eq!(thin.history.generation, [0, 32, 64, 96, 128, 160, 192, 200]);
    let counts_at = |records: &Records, row: usize| {
        let first: u32 = records.history.classes[..row].iter().sum();
        records.shares.count[first as usize..][..records.history.classes[row] as usize].to_vec()
    };
    for (row, &generation) in thin.history.generation.iter().enumerate() {
        assert_eq!(thin.history.mean_fitness[row], full.history.mean_fitness[generation as usize]);
        assert_eq!(counts_at(&thin, row), counts_at(&full, generation as usize));
    }
}

#[test]
fn a_run_stops_at_the_first_generation_that_is_fit_enough() {
    let stop_fitness = 17.0 - 1e4;
    let first = run(20, settings()).history.best_fitness.iter().position(|&best| best >= stop_fitness).unwrap();
    let stopped = run(20, Settings { stop_fitness, ..settings() }).runs;
    assert_eq!((stopped.generations[0], stopped.arrived[0]), (first as u64, true));
}

/// Checks the mean and the variance of each count in `rounds` against those of a binomial.
pub(super) fn assert_binomial(rounds: &[Vec<usize>], trials: usize, chances: &[f64]) {
    for (place, chance) in chances.iter().enumerate() {
        let (mean, variance) = (trials as f64 * chance, trials as f64 * chance * (1.0 - chance));
        let deviations = Vec::from_iter(rounds.iter().map(|counts| counts[place] as f64 - mean));
        let moment = |power| deviations.iter().map(|value| value.powi(power)).sum::<f64>() / rounds.len() as f64;
        assert!(moment(1).abs() <= 4.0 * (variance / rounds.len() as f64).sqrt(), "{trials} trials, {place}");
        assert!((moment(2) - variance).abs() <= 0.15 * variance, "{trials} trials, {place}");
    }
}
