(* The derivative of a term, and the mean value theorem for it. *)

From Bounds Require Export Substitution.

Section Along.
  Variable v : positive.

  Fixpoint slope t :=
    if free_of v t then integer 0 else
    match t with
    | Un Same a => slope a
    | Un Exp a => Bin Mul t (slope a)
    | Un Ln a => Bin Mul (Bin Pow a (integer (-1))) (slope a)
    | Un Sin a => Bin Mul (Un Cos a) (slope a)
    | Un Cos a => Bin Mul (negative (Un Sin a)) (slope a)
    | Bin Add a b => Bin Add (slope a) (slope b)
    | Bin Mul a b => Bin Add (Bin Mul (slope a) b) (Bin Mul a (slope b))
    | Bin Pow a b =>
      match natural b with
      | Some n => Bin Mul (Bin Mul b (Bin Pow a (integer (Z.of_N (N.pred n))))) (slope a)
      | None => Bin Mul t (Bin Add (Bin Mul (slope b) (Un Ln a)) (Bin Mul b (Bin Mul (Bin Pow a (integer (-1))) (slope
        a))))
      end
    | _ => integer 1
    end.

  (* Whether that is its derivative wherever the known formulas hold. *)
  Fixpoint smooth known t :=
    free_of v t |||
    match t with
    | Var w => Pos.eqb w v
    | Un (Same | Exp | Sin | Cos) a => smooth known a
    | Un Ln a => among (Sign Positive a) known &&& smooth known a
    | Bin (Add | Mul) a b => smooth known a &&& smooth known b
    | Bin Pow a b =>
      smooth known a &&& match natural b with Some _ => true | None => among (Sign Positive a) known &&&
        smooth known b end
    | _ => false
    end.

  Variables (p : point) (known : list formula).
  Let at_ t x := eval (moved p v x) [] t.

  (* The function need agree with the term only where the known formulas hold, which need not be an open set. *)
  Definition extends t g := forall x, Forall (holds (moved p v x) []) known ->
    g x = at_ t x /\ derivable_pt_lim g x (at_ (slope t) x).

  Lemma restated g x d d' : derivable_pt_lim g x d -> d = d' -> derivable_pt_lim g x d'.
  Proof. now intros ? <-. Qed.

  Lemma constant_extends t : free_of v t = true -> exists g, extends t g.
  Proof.
    intro free. exists (fun _ => eval p [] t). intros x _. unfold at_. rewrite (eval_free p x free).
    split; [easy |]. destruct t; cbn [slope]; rewrite free; apply derivable_pt_lim_const.
  Qed.

  Ltac differentiate :=
    lazymatch goal with
    | |- derivable_pt_lim (fun x => @?f x + @?g x) _ _ => eapply (derivable_pt_lim_plus f g); differentiate
    | |- derivable_pt_lim (fun x => @?f x * @?g x) _ _ => eapply (derivable_pt_lim_mult f g); differentiate
    | |- derivable_pt_lim (fun x => @?f x ^ ?n) _ _ =>
      eapply (derivable_pt_lim_comp f (fun y => y ^ n)); [differentiate | apply derivable_pt_lim_pow]
    | |- derivable_pt_lim (fun x => exp (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f exp); [differentiate | apply derivable_pt_lim_exp]
    | |- derivable_pt_lim (fun x => ln (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f ln); [differentiate | apply derivable_pt_lim_ln; congruence]
    | |- derivable_pt_lim (fun x => sin (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f sin); [differentiate | apply derivable_pt_lim_sin]
    | |- derivable_pt_lim (fun x => cos (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f cos); [differentiate | apply derivable_pt_lim_cos]
    | _ => eassumption
    end.

  Ltac extend g :=
    exists g; intros x inside; unfold extends, at_ in *; cbn [slope];
    repeat match goal with
    | H : free_of _ _ = false |- _ => rewrite H
    | H : natural _ = _ |- _ => rewrite H
    | H : forall x, _ -> _ /\ _ |- _ => destruct (H x inside); clear H
    | H : among _ _ = true |- _ => pose proof (among_holds H inside); clear H
    end;
    cbn [eval of_unary of_binary negative integer numeral Qden Qnum holds signed] in *;
    (split; [| eapply restated; [differentiate |]]); cbv beta;
    rewrite ?power_to_minus_one; repeat match goal with H : _ x = _ |- _ => rewrite H end; try ring.

  Lemma smooth_extends t : smooth known t = true -> exists g, extends t g.
  Proof.
    induction t as [| w | | | f a IHa | f a IHa b IHb |]; cbn [smooth]; intro H; succeeded;
      try (now apply constant_extends); try discriminate;
      try (destruct IHa as [g ?]; [easy |]); try (destruct IHb as [h ?]; [easy |]).
    - apply Pos.eqb_eq in H as ->. exists id. intros x _. unfold at_. cbn [slope]. rewrite Heqb.
      split; [simpl; now rewrite moved_here | apply derivable_pt_lim_id].
    - extend g.
    - extend (fun x => exp (g x)).
    - extend (fun x => ln (g x)).
    - extend (fun x => sin (g x)).
    - extend (fun x => cos (g x)).
    - extend (fun x => g x + h x).
    - extend (fun x => g x * h x).
    - extend (fun x => g x ^ N.to_nat n).
      + symmetry. now apply power_natural.
      + rewrite <- N_nat_Z, power_to_natural, Nnat.N2Nat.inj_pred, INR_IZR_INZ, N_nat_Z. do 2 f_equal.
        unfold natural in *. now succeeded.
    - extend (fun x => exp (h x * ln (g x))); rewrite power_of_positive by easy; ring.
  Qed.

  Lemma mean_value t low high :
    smooth known t = true -> low < high -> (forall x, low <= x <= high -> Forall (holds (moved p v x) []) known) ->
    exists x, low < x < high /\ at_ t high - at_ t low = at_ (slope t) x * (high - low).
  Proof.
    intros [g extension]%smooth_extends order inside.
    destruct (MVT_cor2 g (at_ (slope t)) low high) as [x [? ?]]; [easy | intros; now apply extension, inside |].
    exists x. rewrite <- (proj1 (extension low (inside low ltac:(lra)))),
      <- (proj1 (extension high (inside high ltac:(lra)))). easy.
  Qed.
End Along.
