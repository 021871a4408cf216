use crate::words;

words! {
    /// What a workout on a machine can be.
    pub enum Sport {
        Running = "running",
        Walking = "walking",
        Cycling = "cycling",
    }
}

words! {
    pub enum MachineKind {
        Treadmill = "treadmill",
        Trainer = "trainer",
    }
}

impl Sport {
    pub fn machine(self) -> MachineKind {
        match self {
            Self::Running | Self::Walking => MachineKind::Treadmill,
            Self::Cycling => MachineKind::Trainer,
        }
    }
}
