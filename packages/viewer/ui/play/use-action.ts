import { useState } from "preact/hooks";

interface Action {
  isBusy: boolean;
  error?: string;
  /** Makes a form's handler. A second submission is dropped while the first is under way. */
  submit(act: (form: HTMLFormElement) => Promise<void>): (event: SubmitEvent) => Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "submit">>({ isBusy: false });
  return {
    ...state,
    submit: (act) => async (event) => {
      event.preventDefault();
      if (state.isBusy) return;
      setState({ isBusy: true });
      try {
        await act(event.currentTarget as HTMLFormElement);
        setState({ isBusy: false });
      } catch (error) {
        setState({ isBusy: false, error: (error as Error).message });
      }
    },
  };
}

export const textIn = (form: HTMLFormElement, name: string): string => String(new FormData(form).get(name) ?? "");
