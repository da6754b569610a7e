/** A run folder holds copies of private inputs, so all in it is for its owner alone. */
export const FILE_MODE = 0o600;
export const FOLDER_MODE = 0o700;
