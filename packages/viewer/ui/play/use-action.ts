import { useState } from "preact/hooks";

interface Action {
  error?: string;
  /** Makes a form's handler. The form is marked busy until its act ends, and is not sent again meanwhile. */
  submit(act: (form: HTMLFormElement) => Promise<void>): (event: SubmitEvent) => Promise<void>;
}

export function useAction(): Action {
  const [error, setError] = useState<string>();
  return {
    error,
    submit: (act) => async (event) => {
      event.preventDefault();
      const form = event.currentTarget as HTMLFormElement;
      if (form.ariaBusy) return;
      form.ariaBusy = "true";
      setError(undefined);
      try {
        await act(form);
      } catch (cause) {
        setError((cause as Error).message);
      }
      form.ariaBusy = null;
    },
  };
}

export const textIn = (form: HTMLFormElement, name: string): string => String(new FormData(form).get(name) ?? "");
